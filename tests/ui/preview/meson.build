rig_dep = declare_dependency(sources: 'rig.c', dependencies: [preview_dep, support_dep])

# The sanitizers leave out the methods, which other tests take them through.
program = executable('test-preview', 'test-preview.c', dependencies: [rig_dep, stillgrain_dep])
selection = get_option('b_sanitize') == 'none' ? [] : ['--run-prefix', '/preview']
test('preview', program, args: selection, suite: 'engine', protocol: 'tap', timeout: 600)

program = executable('test-threads', 'test-threads.c', dependencies: [rig_dep, stillgrain_dep])
test('preview-worker', program, suite: ['engine', 'threads'], protocol: 'tap', timeout: 600)

program = executable(
  'test-lost-card',
  'test-lost-card.c',
  link_with: stand_in_driver,
  dependencies: [rig_dep, core_dep],
)
test('preview-lost-card', program, suite: 'engine', protocol: 'tap', timeout: 600)
