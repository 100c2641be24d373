/* The channel on a file system without locks, for which this stands in. */
#include "batch/channel/channel.h"
#include "batch/disk/descriptor.h"

#include <fcntl.h>
#include <glib/gstdio.h>

int sg_descriptor_open(const char *path, int flags)
{
    return g_open(path, O_RDWR | flags, 0600);
}

SgLock sg_descriptor_try_lock(G_GNUC_UNUSED int descriptor)
{
    return SG_LOCK_UNSUPPORTED;
}

/* A job that missed it would wait for ever, and the command for the job. */
static void test_hanging_up(void)
{
    g_autoptr(SgChannel) command = sg_channel_create(NULL);
    g_autoptr(SgChannel) job = sg_channel_open(sg_channel_get_folder(command), NULL);

    g_assert_false(sg_channel_is_hung_up(job));
    sg_channel_hang_up(command);
    g_assert_true(sg_channel_is_hung_up(job));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/channel/hanging-up-without-locks", test_hanging_up);
    return g_test_run();
}
