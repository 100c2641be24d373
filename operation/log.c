#include "operation/log.h"

void sg_log_once(const char *format, ...)
{
    static GMutex lock;
    static GHashTable *said;
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_mutex_lock(&lock);
    if (!said)
        said = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    gboolean is_new = g_hash_table_add(said, g_strdup(text));
    g_mutex_unlock(&lock);

    /* GIMP shows this domain's messages in its interface. */
    if (is_new)
        g_log("GEGL", G_LOG_LEVEL_MESSAGE, "Stillgrain: %s", text);
}
