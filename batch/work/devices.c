#include "batch/work/devices.h"

#include "engine/engine.h"

#include <string.h>

static GStrv split(const char *text)
{
    GStrv names = g_strsplit(text && *text ? text : "auto", ",", -1);

    for (char **name = names; *name; name++)
        g_strstrip(*name);
    return names;
}

gboolean sg_devices_check(const char *text, GError **error)
{
    g_auto(GStrv) names = split(text);

    for (char **name = names; *name && g_strcmp0(text, SG_ALL_DEVICES) != 0; name++) {
        /* An empty name would mean `auto`, so the whole list is refused in its place. */
        if (!sg_device_check_name(**name ? *name : text, error))
            return FALSE;
    }
    return TRUE;
}

/* Of the first back end that has any, since a later one lists the same cards again. */
static GStrv list_cards(void)
{
    g_autoptr(GArray) devices = sg_device_list(NULL);
    g_autoptr(GStrvBuilder) ids = g_strv_builder_new();
    const char *first = NULL;

    for (guint i = 0; i < devices->len; i++) {
        const SgDeviceEntry *entry = &g_array_index(devices, SgDeviceEntry, i);
        if (!first && entry->is_card)
            first = entry->id;
        if (entry->is_card && strncmp(entry->id, first, strcspn(first, ":")) == 0)
            g_strv_builder_add(ids, entry->id);
    }
    if (!first)
        g_strv_builder_add(ids, "auto");
    return g_strv_builder_end(ids);
}

GStrv sg_devices_expand(const char *text)
{
    return g_strcmp0(text, SG_ALL_DEVICES) == 0 ? list_cards() : split(text);
}
