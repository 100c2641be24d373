shared_library('stillgrain-bench', 'entry.c', 'stack/entry.c', dependencies: stillgrain_dep)
executable('bench-kernels', 'kernels.c', dependencies: stillgrain_dep)
subdir('ct')
subdir('preview')
