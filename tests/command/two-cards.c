/* Linked into a copy of the plug-in, gives it two cards that the stand-in driver serves. */
#include "cuda/kernel-image.h"
#include "tests/support/stand-in-driver.h"

const SgKernelImage sg_kernel_image = {"kernels", 13};

__attribute__((constructor)) static void add_cards(void)
{
    stand_in_reset()->card_count = 2;
}
