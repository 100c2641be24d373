cuda_sources = files('cuda-backend.c', 'driver.c', 'launch.c')

nvcc = find_program('nvcc', dirs: ['/usr/local/cuda/bin'], required: get_option('cuda'))
image_sources = files('kernel-image.c')
image_args = []
if nvcc.found()
  cuda_major = run_command(nvcc, '--version', check: true).stdout().split('release ')[1].split('.')[0]
  nvcc_args = ['-std=c++17', '-Werror=all-warnings', '-Wno-deprecated-gpu-targets']
  nvcc_args += ['-I' + meson.project_source_root(), '-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT0@', '@INPUT@']
  if get_option('nvcc_host_compiler') != ''
    nvcc_args += '-ccbin=' + get_option('nvcc_host_compiler')
  endif

  # For `scripts/test-gpu --ptx`, which has a newer card run an older one's code.
  foreach number : cuda_major.to_int() < 13 ? [61, 75] : [75]
    custom_target(
      input: 'module/kernels.cu',
      output: 'kernels-@0@.ptx'.format(number),
      depfile: 'kernels-@0@.d'.format(number),
      command: [nvcc, '-ptx', '-arch=compute_@0@'.format(number), nvcc_args],
    )
  endforeach

  # Code for a generation's first card runs on all its cards; PTX serves those yet to come.
  numbers = []
  if get_option('nvcc_architectures') == 'all-major'
    newest = 0
    foreach code : run_command(nvcc, '--list-gpu-code', check: true).stdout().split()
      number = code.split('_')[1].to_int()
      if number == 75 or (number >= 60 and number % 10 == 0)
        numbers += number
        newest = number > newest ? number : newest
      endif
    endforeach
    nvcc_args += ['-gencode=arch=compute_@0@,code=compute_@0@'.format(newest), '--threads=0']
  else
    numbers += get_option('nvcc_architectures').split('_')[-1].to_int()
  endif
  foreach number : numbers
    # The Hopper kernels need that chip's own instructions.
    target = number == 90 ? '90a' : number.to_string()
    nvcc_args += '-gencode=arch=compute_@0@,code=sm_@0@'.format(target)
  endforeach

  # The log and the kept files tell tests/cuda/test_occupancy.py what each kernel needs.
  nvcc_args += ['--resource-usage', '--keep', '--keep-dir', '@PRIVATE_DIR@']
  fatbin = custom_target(
    input: 'module/kernels.cu',
    output: ['kernels.fatbin', 'kernels.log'],
    depfile: 'kernels.d',
    command: [find_program('module/log-errors'), '@OUTPUT1@', nvcc, '-fatbin', nvcc_args],
  )
  bin2c = find_program('bin2c', dirs: [import('fs').parent(nvcc.full_path())])
  image_sources += custom_target(
    input: fatbin[0],
    output: 'kernels-fatbin.h',
    capture: true,
    # The driver wants the image aligned to 8 bytes.
    command: [bin2c, '--const', '--static', '--type', 'longlong', '--name', 'fatbin', '@INPUT@'],
  )
  image_args += '-DSG_CUDA_MAJOR=' + cuda_major
endif
summary('CUDA kernels', nvcc.found() ? 'CUDA ' + cuda_major : 'none: this build runs on the CPU only')

kernels_library = static_library(
  'stillgrain-kernels',
  image_sources,
  c_args: image_args,
  dependencies: base_dep,
)
