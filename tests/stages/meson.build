stage_checks = files('ct-checks.c', 'stack-checks.c', 'stage-checks.c', 'stage-results.c')
