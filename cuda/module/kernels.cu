/* One module, so that the driver loads one image. */
#include "cuda/ct.cuh"
#include "cuda/elements.cuh"
#include "cuda/filter.cuh"
#include "cuda/grow.cuh"
#include "cuda/match.cuh"
#include "cuda/nlm-rim.cuh"
#include "cuda/nlm.cuh"
#include "cuda/pixels.cuh"
#include "cuda/resolve.cuh"
#include "cuda/stack.cuh"

#include "cuda/network/ends.cuh"
#include "cuda/network/floats.cuh"

#if __CUDA_ARCH__ >= 10 * SG_TENSOR_CAPABILITY
#include "cuda/network/resample.cuh"
#include "cuda/network/square.cuh"
#endif

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#include "cuda/network/chain.cuh"
#include "cuda/network/hopper.cuh"
#endif
