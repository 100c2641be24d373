program = executable(
  'test-cuda',
  'test-cuda.c',
  link_with: checks,
  dependencies: [support_dep, stillgrain_dep],
)
test('cuda', program, suite: 'gpu', protocol: 'tap', timeout: 600)

program = executable(
  'test-driver',
  'test-driver.c',
  link_with: stand_in_driver,
  dependencies: [support_dep, core_dep],
)
# These reach no code beyond the rest, and are slow under a sanitizer or Wine.
large = [
  '/cpu/driver/each-call-failing/dncnn',
  '/cpu/driver/each-call-failing/nlm',
  '/driver/24-megapixels',
  '/driver/fifty-runs',
]
skips = []
foreach path : get_option('b_sanitize') == 'none' and not meson.is_cross_build() ? [] : large
  skips += ['--skip-prefix', path]
endforeach
test('driver', program, args: skips, suite: 'engine', protocol: 'tap', timeout: 600)

program = executable('test-launch', 'test-launch.c', dependencies: [support_dep, stillgrain_dep])
test('launch', program, suite: 'engine', protocol: 'tap')

if nvcc.found()
  test(
    'occupancy',
    find_program('python3'),
    args: ['-B', files('test_occupancy.py'), fatbin[1]],
    suite: 'engine',
  )
endif
