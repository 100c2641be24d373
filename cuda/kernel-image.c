#include "cuda/kernel-image.h"

#ifdef SG_CUDA_MAJOR
#include "kernels-fatbin.h"
const SgKernelImage sg_kernel_image = {fatbin, SG_CUDA_MAJOR};
#else
const SgKernelImage sg_kernel_image = {0};
#endif
