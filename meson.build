project(
  'stillgrain',
  'c',
  version: '0.1.0',
  license: 'GPL-3.0-or-later',
  meson_version: '>= 1.0',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=release'],
)

is_windows = host_machine.system() == 'windows'
add_project_arguments('-fno-math-errno', language: 'c')
# GCC spills AVX registers as if Windows aligned the stack for them (GCC bug 54412).
if is_windows and meson.get_compiler('c').get_id() == 'gcc'
  add_project_arguments('-Wa,-muse-unaligned-vector-move', language: 'c')
  # GIMP is built with Clang, and brings no libgcc.
  add_project_link_arguments('-static-libgcc', language: 'c')
endif
# The oldest GLib that GIMP 3 runs with. Without these, even old macros expand to newer functions.
add_project_arguments(
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_70',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_70',
  language: 'c',
)
base_dep = declare_dependency(
  include_directories: '.',
  dependencies: [
    dependency('glib-2.0', version: '>= 2.70', include_type: 'system'),
    dependency('gmodule-no-export-2.0', include_type: 'system'),
    meson.get_compiler('c').find_library('m', required: false),
  ],
)

subdir('base')
subdir('stages')
subdir('fallback')
subdir('cuda')
subdir('vulkan')
subdir('engine')

# All but the compiled kernels, in whose place tests link a dummy.
core_dep = declare_dependency(
  link_with: static_library(
    'stillgrain-core',
    base_sources + stages_sources + engine_sources + fallback_sources,
    cuda_sources + vulkan_sources,
    link_with: vector_libraries,
    dependencies: base_dep,
  ),
  dependencies: base_dep,
)
stillgrain_dep = declare_dependency(link_whole: kernels_library, dependencies: core_dep)

subdir('ui/preview')

gimp_dep = dependency('gimpui-3.0', required: get_option('plugin'), include_type: 'system')
if gimp_dep.found()
  # GIMP looks for a plug-in in a folder of the same name, and for its translations inside that.
  plug_ins_dir = get_option('plug_ins_dir')
  if plug_ins_dir == ''
    plug_ins_dir = get_option('libdir') / 'gimp/3.0/plug-ins'
  endif
  plug_in_dir = plug_ins_dir / 'stillgrain'
  locale_dir = plug_in_dir / 'locale'
  program_resources = []
  launcher = []
  if is_windows
    subdir('packaging/windows')
  endif
  subdir('po')
  subdir('docs')
  subdir('gimp')
  subdir('operation')
  subdir('batch')
  subdir('ui')
  subdir('command')
  subdir('plugin')
  alias_target('product', plug_in, command, launcher, operation, translations, manual)
  subdir('packaging')
endif

if get_option('tests')
  subdir('bench')
  if gimp_dep.found()
    subdir('bench/gimp')
  endif
  subdir('tests')
endif
