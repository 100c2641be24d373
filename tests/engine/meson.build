checks = static_library(
  'checks',
  'estimate-checks.c',
  'geometry-checks.c',
  'network-checks.c',
  'slider-checks.c',
  'stage-checks.c',
  'stage-results.c',
  'tone-checks.c',
  'value-checks.c',
  custom_target(
    input: 'pytorch.safetensors',
    output: 'pytorch.c',
    command: [embed_models, '@OUTPUT@', '@INPUT@'],
  ),
  dependencies: base_dep,
)

foreach name, suite : {'cpu': 'engine', 'settings': 'engine', 'cuda': 'gpu'}
  program = executable(
    'test-' + name,
    'test-' + name + '.c',
    link_with: checks,
    dependencies: [support_dep, stillgrain_dep],
  )
  test(name, program, suite: suite, protocol: 'tap', timeout: 600)
endforeach

program = executable(
  'test-driver',
  'test-driver.c',
  link_with: stand_in_driver,
  dependencies: [support_dep, core_dep],
)
test('driver', program, suite: 'engine', protocol: 'tap', timeout: 600)
