/* Linked into a copy of the operation, with the stand-in driver: the card passes its self-test,
 * and is lost in the middle of GIMP's work. */
#include "cuda/kernel-image.h"
#include "tests/support/stand-in-driver.h"

#define FAILING_CALL 600

SgKernelImage sg_kernel_image = {.fatbin = "kernels", .cuda_major = 13};

__attribute__((constructor)) static void arm(void)
{
    StandIn *driver = stand_in_reset();
    driver->failing_call = FAILING_CALL;
    driver->stays_failed = TRUE;
}
