# For scripts/test-windows. On Windows' terms, these stand between the plug-in and Linux's GIMP.
alias_target(
  'wine-helpers',
  executable('relay', 'relay.c', link_args: '-municode'),
  executable('gimp-console', 'gimp-console.c', program_resources),
  executable(
    'load-operation',
    'load-operation.c',
    '../../gimp/running-file.c',
    program_resources,
    dependencies: [base_dep, gegl_dep],
  ),
  shared_library(
    'nvcuda',
    'armed-driver.c',
    name_prefix: '',
    objects: stand_in_driver.extract_all_objects(recursive: false),
    link_with: reference_library,
    dependencies: core_dep,
  ),
)
