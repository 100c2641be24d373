stage_checks = files('ct-checks.c', 'stage-checks.c', 'stage-results.c')
