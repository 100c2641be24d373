gio_dep = dependency('gio-2.0', include_type: 'system')
zlib_dep = dependency('zlib', include_type: 'system')

subdir('formats')

# What needs no GIMP, and serves the command too.
batch_files_dep = declare_dependency(
  link_with: static_library(
    'stillgrain-files',
    'disk/access.c',
    'disk/claim.c',
    'disk/paths.c',
    format_sources,
    dependencies: [base_dep, gio_dep, zlib_dep],
  ),
  dependencies: [gio_dep, zlib_dep],
)

batch_dep = declare_dependency(
  sources: files(
    'announcer.c',
    'existing.c',
    'item.c',
    'output.c',
    'picture/colors.c',
    'picture/export.c',
    'picture/libtiff.c',
    'picture/likeness.c',
    'picture/load.c',
    'picture/metadata.c',
    'picture/samples.c',
    'plan.c',
    'progress.c',
    'report.c',
    'resume.c',
    'run.c',
  ),
  dependencies: batch_files_dep,
)
