json_dep = dependency('json-glib-1.0', include_type: 'system')

command = build_target(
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
  # There, packaging/windows/launcher.c loads it.
  target_type: is_windows ? 'shared_library' : 'executable',
  install: true,
  install_dir: plug_in_dir / 'bin',
)
