python = find_program('python3')
launch = [files('launch.py'), meson.project_build_root()]
# GIMP itself is not sanitized, and would end on loading a library that is.
if get_option('b_sanitize') != 'none'
  launch += '--operation=none'
endif
variables = {
  # libgimp, GEGL and babl keep memory until the process ends.
  'ASAN_OPTIONS': 'detect_leaks=0',
  'PYTHONDONTWRITEBYTECODE': '1',
  'PYTHONPATH': meson.project_source_root() / 'bench/gimp',
}

# The arguments are launch.py's. GIMP is slow to start, so modules share a start.
foreach name, arguments : gimp_tests
  test(
    name,
    python,
    args: [launch, arguments],
    env: variables + (name in operation_tests ? {'G_MESSAGES_DEBUG': 'stillgrain'} : {}),
    protocol: 'tap',
    suite: ['gimp', name],
    timeout: 3600,
    priority: name in plugin_tests ? 1 : 0, # Started late, these would keep one core busy alone.
  )
endforeach
