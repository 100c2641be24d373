/* For libFuzzer: any bytes as a noise profile and as a preset. What is read must be sound. */
#include "engine/engine.h"

#include <glib/gstdio.h>
#include <stdlib.h>

static char *path;

static void delete_file(void)
{
    g_unlink(path);
}

static void assert_can_be_saved(const SgProfile *profile)
{
    g_autofree char *text = sg_profile_to_text(profile);
    SgProfile copy;

    g_assert_true(sg_profile_from_text(&copy, text, NULL));
}

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size)
{
    g_auto(SgSettings) settings;
    SgProfile profile;

    if (!path) {
        g_close(g_file_open_tmp("stillgrain-XXXXXX.preset", &path, NULL), NULL);
        g_assert_cmpint(atexit(delete_file), ==, 0);
    }
    g_assert_true(g_file_set_contents_full(path, (const char *)data, (gssize)size,
                                           G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    if (sg_profile_load(&profile, path, NULL))
        assert_can_be_saved(&profile);
    sg_settings_init(&settings);
    if (sg_preset_load(&settings, path, NULL))
        g_assert_true(sg_settings_check(&settings, NULL));
    return 0;
}
