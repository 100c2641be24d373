gio_dep = dependency('gio-2.0', include_type: 'system')
zlib_dep = dependency('zlib', include_type: 'system')

# What needs no GIMP, and serves the command too.
batch_files_dep = declare_dependency(
  link_with: static_library(
    'stillgrain-files',
    'claim.c',
    'file-format.c',
    'paths.c',
    dependencies: [base_dep, gio_dep],
  ),
  dependencies: gio_dep,
)

batch_dep = declare_dependency(
  sources: files(
    'announcer.c',
    'dialog.c',
    'export.c',
    'input-list.c',
    'inspect-tiff.c',
    'inspect.c',
    'item.c',
    'load.c',
    'metadata.c',
    'plan.c',
    'procedure.c',
    'progress.c',
    'reader.c',
    'report.c',
    'run.c',
    'window.c',
  ),
  dependencies: [batch_files_dep, zlib_dep],
)
