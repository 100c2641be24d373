#include "cuda/kernel-image.h"

#ifdef SG_CUDA_MAJOR
#include "kernels-fatbin.h"
SgKernelImage sg_kernel_image = {fatbin, SG_CUDA_MAJOR};
#else
SgKernelImage sg_kernel_image = {0};
#endif
