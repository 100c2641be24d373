json_dep = dependency('json-glib-1.0', include_type: 'system')

command = executable(
  'stillgrain',
  'crew.c',
  'find-gimp.c',
  'headless.c',
  'main.c',
  'options.c',
  'report-file.c',
  'signals.c',
  'sizing.c',
  'terminal.c',
  c_args: '-DSG_VERSION="@0@"'.format(meson.project_version()),
  dependencies: [stillgrain_dep, batch_files_dep, json_dep],
  install: true,
  install_dir: plug_in_dir / 'bin',
)
