command = executable(
  'stillgrain',
  'export.c',
  'headless.c',
  'main.c',
  'script.c',
  dependencies: [stillgrain_dep, dependency('gio-2.0')],
)
