executable(
  'with-two-cards',
  'two-cards.c',
  objects: plug_in.extract_all_objects(recursive: false),
  link_with: stand_in_driver,
  dependencies: [batch_files_dep, zlib_dep, preview_dep, core_dep, gimp_dep],
)

gimp_tests += {
  'command': ['outside', 'command.test_command', 'command.test_real_folder'],
  'manual': ['outside', 'command.test_slurm', 'command.test_manual'],
}
