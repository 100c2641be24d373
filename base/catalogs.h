/* Where the translations are, for the programs that libgimp does not tell. */
#pragma once

#include "base/i18n.h"

static inline void sg_catalogs_bind(const char *folder)
{
#ifdef G_OS_WIN32
    /* The narrow function takes the system's code page, which may lack a letter of the path. */
    g_autofree wchar_t *wide = g_utf8_to_utf16(folder, -1, NULL, NULL, NULL);
    wbindtextdomain(GETTEXT_PACKAGE, wide);
#else
    bindtextdomain(GETTEXT_PACKAGE, folder);
#endif
    bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
}
