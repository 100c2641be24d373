if not has_vulkan or meson.is_cross_build()
  subdir_done()
endif

test('translator', find_program('python3'), args: ['-B', files('test_translator.py')], suite: 'vulkan')

program = executable('test-launch', 'test-launch.c', dependencies: [support_dep, stillgrain_dep])
test('vulkan-launch', program, suite: 'vulkan', protocol: 'tap', timeout: 600)

dependencies = [
  declare_dependency(
    link_whole: static_library('disguise', 'disguise.c', 'lavapipe.c', dependencies: base_dep),
    link_args: '-Wl,--wrap=g_module_symbol',
  ),
  support_dep,
  stillgrain_dep,
]

program = executable('test-faults', 'test-faults.c', dependencies: dependencies)
test('vulkan-faults', program, suite: 'vulkan', protocol: 'tap', timeout: 3600)

program = executable('test-vulkan', 'test-vulkan.c', link_with: checks, dependencies: dependencies)
test('vulkan', program, suite: 'gpu', protocol: 'tap', timeout: 3600)
foreach driver : ['lavapipe-4', 'lavapipe-8', 'lavapipe-16', 'lavapipe-8-wide']
  test(driver, program, args: driver, suite: 'vulkan', protocol: 'tap', timeout: 7200)
endforeach
