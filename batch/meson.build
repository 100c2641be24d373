gio_dep = dependency('gio-2.0', include_type: 'system')
zlib_dep = dependency('zlib', include_type: 'system')

subdir('formats')

# What needs no GIMP, and serves the command too.
batch_files_dep = declare_dependency(
  link_with: static_library(
    'stillgrain-files',
    'channel/channel.c',
    'channel/messages.c',
    'disk/access.c',
    'disk/claim.c',
    'disk/descriptor.c',
    'disk/paths.c',
    'work/devices.c',
    'work/existing.c',
    'work/item.c',
    'work/meter.c',
    'work/plan.c',
    'work/queue.c',
    'work/report.c',
    'work/request.c',
    'work/resume.c',
    'work/stack.c',
    format_sources,
    dependencies: [core_dep, gio_dep, zlib_dep],
  ),
  dependencies: [gio_dep, zlib_dep],
)

batch_dep = declare_dependency(
  sources: files(
    'config.c',
    'lane.c',
    'output.c',
    'picture/colors.c',
    'picture/depth.c',
    'picture/export.c',
    'picture/libtiff.c',
    'picture/likeness.c',
    'picture/load.c',
    'picture/metadata.c',
    'picture/samples.c',
    'progress.c',
    'run.c',
    'serve.c',
    'slices.c',
    'stack.c',
    'task.c',
  ),
  dependencies: batch_files_dep,
)
