is_plain_linux = (
  host_machine.system() == 'linux'
  and get_option('b_sanitize') == 'none'
  and not meson.is_cross_build()
)

subdir('layout')
subdir('support')
subdir('stages')
subdir('engine')
subdir('fallback')
subdir('cuda')
subdir('vulkan')
subdir('ui/preview')

if gimp_dep.found() and not meson.is_cross_build()
  # Each of these adds to `gimp_tests`, which gimp/ then runs in real GIMP.
  gimp_tests = {}
  subdir('plugin')
  subdir('batch')
  subdir('command')
  subdir('ui')
  subdir('ct')
  subdir('operation')
  subdir('gimp')
endif

if gimp_dep.found() and is_windows
  subdir('windows')
endif
