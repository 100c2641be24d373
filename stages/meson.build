stages_sources = files('program.c')
