gimp_dep = dependency(
  'gimpui-3.0',
  required: get_option('plugin'),
  include_type: 'system',
  disabler: true,
)

# GIMP looks for a plug-in in a folder of the same name.
plug_in = executable(
  'stillgrain',
  'apply.c',
  'arguments.c',
  'filter.c',
  'main.c',
  'pixels.c',
  'target.c',
  '../ui/dialog.c',
  dependencies: [stillgrain_dep, gimp_dep],
  install: true,
  install_dir: get_option('libdir') / 'gimp/3.0/plug-ins/stillgrain',
)

subdir('command')
