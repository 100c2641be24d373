stages_sources = files('program.c', 'weights.c')
