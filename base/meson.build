base_sources = files('allocate.c', 'cache.c', 'error.c', 'layer.c', 'quantile.c', 'share.c', 'threads.c')
