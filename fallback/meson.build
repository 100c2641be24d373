instruction_sets = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  instruction_sets += {
    'avx2': ['-mavx2', '-mfma'],
    'avx512': ['-mavx512vl', '-mavx512dq', '-mavx512bw', '-mfma'],
  }
endif

# Sources, and whether products may fuse with sums: see sg_product().
vector_sources = {
  'fast': [
    'ct/vector.c',
    'network/convolve.c',
    'network/ends.c',
    'vector-filter.c',
    'vector-match.c',
    'vector-nlm.c',
    'vector-planes.c',
    'vector-stack.c',
    'vector-stages.c',
  ],
  'off': ['network/cells.c', 'vector-pixels.c'],
}

# A sanitized build is tested where it is made, and only the fastest set does whole jobs there. With
# -O1 the others compile three times as fast.
spare_sets = []
if get_option('b_sanitize') != 'none' and host_machine.cpu_family() == 'x86_64'
  foreach macro, slower : {'__AVX2__': 'baseline', '__AVX512BW__': 'avx2'}
    if meson.get_compiler('c').get_define(macro, args: '-march=native') != ''
      spare_sets += slower
    endif
  endforeach
endif

vector_libraries = []
foreach isa, flags : instruction_sets
  foreach contraction, sources : vector_sources
    vector_libraries += static_library(
      'stillgrain-@0@-@1@'.format(isa, contraction),
      sources,
      # Vectors cross no call between instruction sets, so their ABI is of no concern.
      c_args: flags + (isa in spare_sets ? ['-O1'] : []) + [
        '-DSG_ISA=' + isa,
        '-ffp-contract=' + contraction,
        '-fno-trapping-math',
        '-Wno-psabi',
      ],
      dependencies: base_dep,
    )
  endforeach
endforeach

integer_sets = {}
if host_machine.cpu_family() == 'x86_64'
  avx512 = instruction_sets['avx512']
  integer_sets = {
    'sse2': [],
    'avx2': ['-mavx2'],
    'avx_vnni': ['-mavx2', '-mavxvnni'],
    'avx512_vnni': avx512 + ['-mavx512vnni'],
  }
  if host_machine.system() == 'linux'
    integer_sets += {'amx': avx512 + ['-mamx-tile', '-mamx-int8']}
  endif
elif host_machine.cpu_family() == 'aarch64' and host_machine.system() == 'linux'
  integer_sets = {'neon_dot': ['-march=armv8.2-a+dotprod']}
endif

vector_kernel = files('integer/convolve.c')
own_kernels = {'amx': files('integer/amx.c')}
integer_args = ['-ffp-contract=off', '-Wno-psabi']
foreach name, flags : integer_sets
  vector_libraries += static_library(
    'stillgrain-integer-' + name,
    own_kernels.get(name, vector_kernel),
    c_args: flags + integer_args + ['-DSG_SET=' + name, '-DSG_FOR_' + name.to_upper()],
    dependencies: base_dep,
  )
endforeach

fallback_sources = files(
  'chain.c',
  'cpu-backend.c',
  'cpu-stages.c',
  'instruction-sets.c',
  'integer/packing.c',
  'network/packing.c',
)

# Only tests link it. Under a sanitizer it would take most of their time.
reference_library = static_library(
  'stillgrain-reference',
  'ct/reference.c',
  'reference-bm3d.c',
  'reference-convolve.c',
  'reference-integers.c',
  'reference-nlm.c',
  'reference-tensors.c',
  'reference.c',
  c_args: ['-ffp-contract=off'] + (
    get_option('b_sanitize').contains('address') ? ['-fno-sanitize=all', '-O3'] : []
  ),
  dependencies: base_dep,
)
