# The preview without its widgets. It needs neither GTK nor GIMP.
preview_dep = declare_dependency(
  link_with: static_library(
    'stillgrain-preview',
    'cell.c',
    'noise.c',
    'order.c',
    'pace.c',
    'preview.c',
    'region.c',
  'reuse.c',
    'survey.c',
    'worker.c',
    dependencies: base_dep,
  ),
)
