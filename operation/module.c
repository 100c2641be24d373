/* The entry points that GLib and GEGL look for in the operation's library. */
#include "base/catalogs.h"
#include "operation/operation.h"

/* Threads and timers may outlive every node, so GEGL must not unload the code. */
G_MODULE_EXPORT const char *g_module_check_init(GModule *module)
{
    g_autofree char *folder = g_path_get_dirname(g_module_name(module));
    g_autofree char *catalogs = g_build_filename(folder, "locale", NULL);

    g_module_make_resident(module);
    sg_catalogs_bind(catalogs);
    return NULL;
}

G_MODULE_EXPORT const GeglModuleInfo *gegl_module_query(G_GNUC_UNUSED GTypeModule *module)
{
    static const GeglModuleInfo info = {GEGL_MODULE_ABI_VERSION};
    return &info;
}

G_MODULE_EXPORT gboolean gegl_module_register(G_GNUC_UNUSED GTypeModule *module)
{
    /* Where both the system and the user have a copy, the first one serves. */
    if (!g_type_from_name("SgOperation"))
        g_type_ensure(SG_TYPE_OPERATION);
    return TRUE;
}
