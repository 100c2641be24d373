/* Linked into a copy of the plug-in or the command, gives it two cards that the stand-in driver
 * serves. Variables make one call fail, set the cards' size, leave room for one process, or hold
 * the start back. */
#include "batch/channel/channel.h"
#include "batch/disk/descriptor.h"
#include "cuda/kernel-image.h"
#include "tests/support/stand-in-driver.h"

#include <fcntl.h>

#define WAIT_US 10000
#define MOST_WAITS 30000

SgKernelImage sg_kernel_image = {"kernels", 13};

/* The first process that opens the card keeps the lock until it ends. */
static void take_seat(StandIn *driver)
{
    static int seat = -1;

    if (seat < 0)
        seat = sg_descriptor_open(g_getenv("STAND_IN_SEAT"), O_CREAT);
    if (sg_descriptor_try_lock(seat) == SG_LOCK_TAKEN)
        driver->memory_bytes = 0;
}

static void await_file(G_GNUC_UNUSED StandIn *driver)
{
    for (int i = 0; i < MOST_WAITS && !g_file_test(g_getenv("STAND_IN_AWAITS"), G_FILE_TEST_EXISTS);
         i++)
        g_usleep(WAIT_US);
}

__attribute__((constructor)) static void add_cards(void)
{
    StandIn *driver = stand_in_reset();
    const char *failing_call = g_getenv("STAND_IN_FAILING_CALL");
    const char *megabytes = g_getenv("STAND_IN_MEGABYTES");

    driver->card_count = failing_call ? 1 : 2; /* or `auto` would take the other */
    driver->is_fast = failing_call != NULL;
    driver->failing_call = failing_call ? (int)g_ascii_strtoll(failing_call, NULL, 10) : 0;
    if (megabytes)
        driver->memory_bytes = g_ascii_strtoull(megabytes, NULL, 10) << 20;
    if (g_getenv("STAND_IN_SEAT") && g_getenv(SG_CHANNEL_VARIABLE))
        driver->on_init = take_seat;
    if (g_getenv("STAND_IN_AWAITS"))
        driver->on_init = await_file;
}
