emulated = []
if is_plain_linux and host_machine.cpu_family() == 'x86_64'
  header = meson.current_source_dir() / 'emulated-intrinsics.h'
  foreach name : ['avx_vnni', 'avx512_vnni', 'amx']
    emulated += static_library(
      'emulated-' + name,
      own_kernels.get(name, vector_kernel),
      c_args: integer_args + [
        '-O1',
        '-mavx2',
        '-include' + header,
        '-DSG_SET=emulated_' + name,
        '-DSG_FOR_' + name.to_upper(),
      ],
      dependencies: base_dep,
    )
  endforeach
endif

program = executable(
  'test-kernels',
  'test-kernels.c',
  c_args: emulated.length() > 0 ? '-DEMULATES' : [],
  link_with: [emulated, reference_library],
  dependencies: stillgrain_dep,
)
test('integer-kernels', program, suite: 'engine', protocol: 'tap', timeout: 120)
