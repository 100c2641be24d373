gimp_tests += {
  'batch': ['console', 'batch.test_plan', 'batch.test_kept'],
  'batch-faults': ['outside', 'batch.test_faults', 'batch.test_script_fu'],
}
