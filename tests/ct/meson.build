gimp_tests += {
  'ct-files': ['outside', 'ct.test_files', 'ct.test_dicom'],
  'ct-procedure': ['window', '--screen=1366x768', 'ct.test_procedure'],
}
