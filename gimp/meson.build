# Needs only GEGL, and serves the operation too.
pixels_source = files('own-noise.c', 'pixels.c')
gimp_sources = pixels_source + files(
  'apply.c',
  'arguments.c',
  'editable.c',
  'environment.c',
  'target.c',
)
