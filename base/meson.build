base_sources = files('allocate.c', 'error.c', 'layer.c')
