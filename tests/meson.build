support_dep = declare_dependency(
  link_with: static_library(
    'test-support',
    'support/picture.c',
    'support/trial.c',
    dependencies: base_dep,
  ),
)
subdir('engine')
