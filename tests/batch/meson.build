executable(
  'with-two-cards',
  'two-cards.c',
  objects: plug_in.extract_all_objects(recursive: false),
  link_with: stand_in_driver,
  dependencies: [batch_files_dep, zlib_dep, preview_dep, core_dep, gimp_dep],
)

batch_tests = [
  ['batch', 'console', ['batch.test_plan', 'batch.test_kept']],
  ['batch-dialog', 'window', ['batch.test_dialog']],
  ['batch-faults', 'outside', ['batch.test_faults']],
  ['command', 'outside', ['batch.test_command', 'batch.test_real_folder', 'batch.test_script_fu']],
  ['manual', 'outside', ['batch.test_slurm', 'batch.test_manual']],
]
foreach entry : batch_tests
  test(
    entry[0],
    python,
    args: [launch, entry[1], entry[2]],
    env: variables,
    protocol: 'tap',
    suite: ['gimp', entry[0]],
    timeout: 3600,
  )
endforeach
