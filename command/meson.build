command = executable(
  'stillgrain',
  'headless.c',
  'json.c',
  'listener.c',
  'main.c',
  'options.c',
  'script.c',
  c_args: '-DSG_VERSION="@0@"'.format(meson.project_version()),
  dependencies: [stillgrain_dep, batch_files_dep],
  install: true,
  install_dir: plug_in_dir / 'bin',
)
