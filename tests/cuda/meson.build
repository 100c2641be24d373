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
# These two differ from the rest only in size.
large = ['--skip-prefix', '/driver/24-megapixels', '--skip-prefix', '/driver/fifty-runs']
skips = get_option('b_sanitize') == 'none' ? [] : large
test('driver', program, args: skips, suite: 'engine', protocol: 'tap', timeout: 600)
