base_sources = files('allocate.c', 'cache.c', 'error.c', 'layer.c', 'threads.c')
