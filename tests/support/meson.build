support_dep = declare_dependency(
  link_with: static_library(
    'test-support',
    'burst.c',
    'color.c',
    'made-up-layer.c',
    'phantom.c',
    'picture.c',
  'scenes.c',
    'trial.c',
    dependencies: base_dep,
  ),
  sources: get_option('b_sanitize') == 'thread' ? files('tsan-locks.c') : [],
)

# In a folder of its own, so that only the tests that link it can find it.
stand_in_driver = shared_library(
  'cuda',
  'stand-in-driver.c',
  kwargs: host_machine.system() == 'windows' ? {'name_prefix': 'nv'} : {'soversion': 1},
  link_with: reference_library,
  dependencies: core_dep,
)
