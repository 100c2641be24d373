# What every back end must pass. tests/fallback, tests/cuda and tests/vulkan run it.
checks = static_library(
  'checks',
  'methods/evenness-checks.c',
  'methods/finish-checks.c',
  'methods/kind-checks.c',
  'methods/network-checks.c',
  'methods/property-checks.c',
  'methods/slider-checks.c',
  'methods/tone-checks.c',
  'methods/value-checks.c',
  'noise/estimate-checks.c',
  'noise/gain-checks.c',
  'noise/pattern-checks.c',
  'run/card-checks.c',
  'run/geometry-checks.c',
  'stack/merge-checks.c',
  stage_checks,
  custom_target(
    input: 'methods/pytorch.safetensors',
    output: 'pytorch.c',
    command: [embed_models, '@OUTPUT@', '@INPUT@'],
  ),
  link_with: reference_library,
  dependencies: base_dep,
)

program = executable(
  'test-settings',
  'settings/test-settings.c',
  dependencies: [support_dep, stillgrain_dep],
)
test('settings', program, suite: 'engine', protocol: 'tap', timeout: 600)

program = executable(
  'test-presets',
  'files/test-presets.c',
  c_args: '-DFIXTURE="@0@"'.format(meson.current_source_dir() / 'files/version-1.preset'),
  dependencies: [support_dep, stillgrain_dep],
)
test('presets', program, suite: 'engine', protocol: 'tap', timeout: 1800)

program = executable(
  'test-degenerate',
  'noise/test-degenerate.c',
  dependencies: [support_dep, stillgrain_dep],
)
test('degenerate', program, suite: 'engine', protocol: 'tap', timeout: 1800)

program = executable(
  'test-reconstruct',
  'ct/test-reconstruct.c',
  link_with: stand_in_driver,
  dependencies: [support_dep, core_dep],
)
# The large ones reach no code beyond the rest, and are slow under a sanitizer or Wine.
skips = is_plain_linux ? [] : ['--skip-prefix', '/ct/large']
test('reconstruct', program, args: skips, suite: 'engine', protocol: 'tap', timeout: 1800)

program = executable('test-tiling', 'run/test-tiling.c', dependencies: [support_dep, stillgrain_dep])
test('tiling', program, suite: 'engine', protocol: 'tap')

program = executable(
  'test-release',
  'files/test-release.c',
  c_args: '-DFIXTURE="@0@"'.format(meson.current_source_dir() / 'files/release-0.1.0.profile'),
  dependencies: [support_dep, stillgrain_dep],
)
test('release', program, suite: 'engine', protocol: 'tap', timeout: 600)

program = executable(
  'test-alignment',
  'stack/test-alignment.c',
  dependencies: [support_dep, stillgrain_dep],
)
test('stack-alignment', program, suite: 'engine', protocol: 'tap', timeout: 600)

program = executable(
  'test-frames',
  'stack/test-frames.c',
  link_with: stand_in_driver,
  dependencies: [support_dep, core_dep],
)
test('stack-frames', program, suite: 'engine', protocol: 'tap', timeout: 600)

program = executable('reference', 'settings/reference.c', dependencies: stillgrain_dep)
test('settings-page', program, args: ['check', files('../../docs/settings.md')], suite: 'docs')

test('embed-models', find_program('python3'), args: files('methods/test_embed_models.py'), suite: 'models')

# They need glibc's own allocator, and Linux's control groups.
if is_plain_linux
  program = executable(
    'test-memory',
    'run/test-memory.c',
    dependencies: [support_dep, stillgrain_dep],
  )
  test('engine-memory', program, suite: 'engine', protocol: 'tap', timeout: 1800)

  program = executable(
    'test-cores',
    'run/test-cores.c',
    link_args: '-Wl,--wrap=g_get_num_processors,--wrap=g_file_get_contents',
    link_with: stand_in_driver,
    dependencies: [support_dep, core_dep],
  )
  test('cores', program, suite: 'engine', protocol: 'tap')
endif
