/* Text that a structure owns. */
#pragma once

#include <glib.h>

/* Replaces *owned by a copy of `text`; either may be NULL. Returns whether that changed it. */
static inline gboolean sg_text_set(char **owned, const char *text)
{
    char *old = *owned;

    if (g_strcmp0(old, text) == 0)
        return FALSE;
    *owned = g_strdup(text);
    g_free(old);
    return TRUE;
}
