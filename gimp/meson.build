# These need only GEGL, and serve the operation too.
pixels_source = files('own-noise.c', 'pixels.c')
gimp_sources = pixels_source + files(
  'apply.c',
  'arguments.c',
  'editable-install.c',
  'editable.c',
  'environment.c',
  'new-layer.c',
  'remembered.c',
  'running-file.c',
  'selection.c',
  'stack/frames.c',
  'stack/layers.c',
  'target.c',
)
