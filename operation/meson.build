operation_name = 'stillgrain-denoise'
operation_suffix = {'darwin': 'dylib', 'windows': 'dll'}.get(host_machine.system(), 'so')
operation_file = operation_name + '.' + operation_suffix
operation_entry = files('module.c')

gegl_dep = dependency('gegl-0.4', include_type: 'system')
operation_dep = declare_dependency(
  link_with: static_library(
    'stillgrain-operation',
    pixels_source,
    'cells.c',
    'log.c',
    'noise.c',
    'operation.c',
    'properties.c',
    'regions.c',
    'runner.c',
    dependencies: [base_dep, gegl_dep],
  ),
  # GEGL loads all libraries into one namespace, so only the entry points may be seen.
  link_args: meson.get_compiler('c').get_supported_link_arguments('-Wl,--exclude-libs,ALL'),
  dependencies: gegl_dep,
)

# Not a module to meson, which would let missing symbols pass until GIMP loads it.
operation = shared_library(
  operation_name,
  operation_entry,
  name_prefix: '',
  name_suffix: operation_suffix,
  dependencies: [operation_dep, stillgrain_dep],
  install: true,
  install_dir: plug_in_dir,
)
