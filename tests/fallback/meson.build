# Under a sanitizer the large statistical tests take too long, and reach no further code.
selection = []
if get_option('b_sanitize') == 'thread'
  selection = [
    'estimate/beside-a-chore',
    'geometry/cancel/adaptive',
    'geometry/cancel/bm3d',
    'geometry/cancel/nlm',
    'geometry/tile-seams/bm3d',
  ]
elif get_option('b_sanitize') != 'none' or meson.is_cross_build()
  selection = [
    'estimate/beside-a-chore',
    'estimate/coarse-noise/bm3d',
    'estimate/drawing',
    'evenness/quiet-color/nlm',
    'gains/series/bm3d',
    'geometry/cancel',
    'geometry/odd-sizes',
    'networks',
    'properties',
    'stages',
    'values/hidden-color',
    'values/high-dynamic-range',
  ]
endif
paths = []
foreach path : selection
  paths += ['--run-prefix', '/cpu/' + path]
endforeach

program = executable(
  'test-cpu',
  'test-cpu.c',
  link_with: checks,
  dependencies: [support_dep, stillgrain_dep],
)
# GLib prints a TAP plan for each prefix, which meson refuses.
protocol = paths == [] ? 'tap' : 'exitcode'
test('cpu', program, args: paths, suite: ['engine', 'threads'], protocol: protocol, timeout: 600)

# It needs the machine's own instructions.
if is_plain_linux and host_machine.cpu_family() == 'x86_64'
  program = executable('test-old-cpu', 'test-old-cpu.c', dependencies: [support_dep, stillgrain_dep])
  test('engine-old-cpu', program, suite: 'engine', protocol: 'tap', timeout: 1800)
endif

subdir('integer')
