plug_in = executable(
  'stillgrain',
  'batch.c',
  'filter.c',
  'main.c',
  gimp_sources,
  ui_sources,
  program_resources,
  c_args: '-DSG_OPERATION_FILE="@0@"'.format(operation_file),
  dependencies: [batch_dep, preview_dep, stillgrain_dep, gimp_dep],
  win_subsystem: 'windows',
  install: true,
  install_dir: plug_in_dir,
)
