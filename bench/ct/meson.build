shared_library('stillgrain-bench-ct', 'entry.c', dependencies: stillgrain_dep)
