wants_vulkan = get_option('vulkan')
glslang = find_program('glslangValidator', required: wants_vulkan)
# Only the header: the loader is opened at run time.
has_vulkan = glslang.found() and meson.get_compiler('c').has_header_symbol(
  'vulkan/vulkan_core.h',
  'VK_KHR_cooperative_matrix',
  required: wants_vulkan,
)
summary('Vulkan shaders', has_vulkan, bool_yn: true)

if not has_vulkan
  vulkan_sources = files('absent.c')
  subdir_done()
endif

vulkan_sources = files(
  'cache-file.c',
  'cards.c',
  'launch.c',
  'loader.c',
  'memory.c',
  'pacing.c',
  'pipelines.c',
  'slot.c',
  'traits.c',
  'vulkan-backend.c',
)

vulkan_sources += custom_target(
  input: [
    'shaders/blend.comp',
    'shaders/clear.comp',
    'shaders/convolve.comp',
    'shaders/enter.comp',
    'shaders/fade.comp',
    'shaders/filter.comp',
    'shaders/grow.comp',
    'shaders/leave.comp',
    'shaders/match.comp',
    'shaders/matrices.comp',
    'shaders/nlm-rim.comp',
    'shaders/nlm.comp',
    'shaders/noise-map.comp',
    'shaders/pack.comp',
    'shaders/ramp.comp',
    'shaders/resolve.comp',
    'shaders/shrink.comp',
    'shaders/spare.comp',
    'shaders/sweep.comp',
    'shaders/unpack.comp',
    'shaders/warp.comp',
    'shaders/weigh.comp',
  ],
  output: 'shaders.c',
  depfile: 'shaders.d',
  command: [
    find_program('python3'),
    '-B',
    files('translator/build_shaders.py'),
    glslang,
    '@OUTPUT@',
    '@DEPFILE@',
    '@INPUT@',
  ],
)
