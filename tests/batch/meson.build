test(
  'channel',
  executable('test-channel', 'test-channel.c', dependencies: [batch_files_dep, core_dep]),
  suite: 'command',
  protocol: 'tap',
)

gimp_tests += {
  'batch': [
    'console',
    'batch.test_plan',
    'batch.test_kept',
    'batch.test_existing',
    'batch.test_depth',
  ],
  'batch-faults': [
    'outside',
    'batch.test_faults',
    'batch.test_kinds',
    'batch.test_round_trip',
    'batch.test_script_fu',
  ],
}
