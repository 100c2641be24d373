stage_checks = files('stage-checks.c', 'stage-results.c')
