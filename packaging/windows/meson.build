program_resources = import('windows').compile_resources('program.rc', depend_files: 'program.manifest')

launcher = executable(
  'stillgrain',
  'launcher.c',
  program_resources,
  install: true,
  install_dir: plug_in_dir / 'bin',
)
