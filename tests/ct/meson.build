gimp_tests += {
  'command': gimp_tests['command'] + ['ct.test_files', 'ct.test_dicom'],
  'dialog': gimp_tests['dialog'] + ['ct.test_procedure'],
}
