/* Makes the stand-in driver serve a program that knows nothing of it. The card is lost at the call
 * that SG_TEST_FAILING_CALL counts, if any. */
#include "tests/support/stand-in-driver.h"

#include <stdlib.h>

__attribute__((constructor)) static void arm(void)
{
    StandIn *driver = stand_in_reset();
    const char *call = getenv("SG_TEST_FAILING_CALL");

    driver->is_fast = TRUE;
    driver->failing_call = call ? atoi(call) : 0;
    driver->stays_failed = TRUE;
}
