base_sources = files(
  'allocate.c',
  'cache.c',
  'error.c',
  'layer.c',
  'machine.c',
  'quantile.c',
  'share.c',
  'threads.c',
)
