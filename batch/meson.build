gio_dep = dependency('gio-2.0', include_type: 'system')
zlib_dep = dependency('zlib', include_type: 'system')

# What needs no GIMP, and serves the command too.
batch_files_dep = declare_dependency(
  link_with: static_library(
    'stillgrain-files',
    'claim.c',
    'formats/file-format.c',
    'formats/paths.c',
    dependencies: [base_dep, gio_dep],
  ),
  dependencies: gio_dep,
)

batch_dep = declare_dependency(
  sources: files(
    'announcer.c',
    'formats/export.c',
    'formats/inspect-tiff.c',
    'formats/inspect.c',
    'formats/item.c',
    'formats/load.c',
    'formats/metadata.c',
    'formats/reader.c',
    'plan.c',
    'progress.c',
    'report.c',
    'run.c',
  ),
  dependencies: [batch_files_dep, zlib_dep],
)
