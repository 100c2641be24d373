/* Linked into a copy of the plug-in, gives it two cards that the stand-in driver serves. One call
 * can be made to fail, once. */
#include "cuda/kernel-image.h"
#include "tests/support/stand-in-driver.h"

const SgKernelImage sg_kernel_image = {"kernels", 13};

__attribute__((constructor)) static void add_cards(void)
{
    StandIn *driver = stand_in_reset();
    const char *failing_call = g_getenv("STAND_IN_FAILING_CALL");

    driver->card_count = failing_call ? 1 : 2; /* or the second would step in */
    driver->is_fast = failing_call != NULL;
    driver->failing_call = failing_call ? (int)g_ascii_strtoll(failing_call, NULL, 10) : 0;
}
