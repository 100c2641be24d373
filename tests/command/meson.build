executable(
  'with-two-cards',
  'two-cards.c',
  objects: plug_in.extract_all_objects(recursive: false),
  link_with: stand_in_driver,
  dependencies: [batch_files_dep, zlib_dep, preview_dep, core_dep, gimp_dep],
)
executable(
  'command-with-two-cards',
  'two-cards.c',
  objects: command.extract_all_objects(recursive: false),
  link_with: stand_in_driver,
  dependencies: [batch_files_dep, core_dep, json_dep],
)

test(
  'sizing',
  executable(
    'test-sizing',
    'test-sizing.c',
    objects: command.extract_objects('sizing.c'),
    dependencies: [batch_files_dep, core_dep],
  ),
  suite: 'command',
  protocol: 'tap',
)

gimp_tests += {
  'command': ['outside', 'command.test_command', 'command.test_jobs', 'command.test_real_folder'],
  'stack': ['outside', 'command.test_stack'],
  'manual': ['outside', 'command.test_slurm', 'command.test_cards', 'command.test_manual'],
}
