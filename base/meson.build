base_sources = files('allocate.c', 'cache.c', 'error.c', 'layer.c', 'share.c', 'threads.c')
