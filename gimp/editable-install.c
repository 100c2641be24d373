#include "gimp/editable-install.h"

#include "base/i18n.h"
#include "gimp/environment.h"
#include "gimp/names.h"
#include "gimp/running-file.h"

#include <errno.h>

/* On GIMP itself and not persistent, so it lasts exactly until the restart. */
#define RESTART_PARASITE "stillgrain-awaits-restart"

/* The operation and the translations lie alike in the plug-in's folder and in GEGL's. */
static char *get_gegl_folder(void)
{
    return g_build_filename(g_get_user_data_dir(), "gegl-0.4", "plug-ins", "stillgrain", NULL);
}

static GBytes *map_file(const char *folder, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, error);
    return file ? g_mapped_file_get_bytes(file) : NULL;
}

/* The plug-in's own GEGL may know other operations than GIMP's does. */
static gboolean gimp_has_operation(GimpDrawable *drawable)
{
    GimpPlugIn *plug_in = gimp_get_plug_in();
    GimpPDBErrorHandler handler = gimp_plug_in_get_pdb_error_handler(plug_in);

    gimp_plug_in_set_pdb_error_handler(plug_in, GIMP_PDB_ERROR_HANDLER_PLUGIN);
    GimpDrawableFilter *filter = gimp_drawable_filter_new(drawable, SG_OPERATION_NAME, "");
    gimp_plug_in_set_pdb_error_handler(plug_in, handler);
    if (filter)
        gimp_drawable_filter_delete(filter);
    return filter != NULL;
}

static gboolean awaits_restart(void)
{
    g_auto(GStrv) names = gimp_get_parasite_list();
    return names && g_strv_contains((const char *const *)names, RESTART_PARASITE);
}

static SgEditableState conclude(SgEditableState state, char **reason, const char *text)
{
    *reason = g_strdup(text);
    return state;
}

SgEditableState sg_editable_check(GimpDrawable *drawable, char **reason)
{
    g_autofree char *plug_in_folder = sg_environment_get_plug_in_folder(),
                    *gegl_folder = get_gegl_folder();
    g_autoptr(GBytes) own = map_file(plug_in_folder, SG_OPERATION_FILE, NULL);
    g_autoptr(GBytes) copy = map_file(gegl_folder, SG_OPERATION_FILE, NULL);
    const char *gegl_path = sg_environment_get_gegl_path();
    gboolean is_confined = gegl_path && *gegl_path;

    if (!GIMP_IS_LAYER(drawable))
        return conclude(SG_EDITABLE_UNAVAILABLE, reason,
                        _("GIMP keeps filters editable only on layers, not on masks or channels."));
    if (awaits_restart())
        return conclude(SG_EDITABLE_UNAVAILABLE, reason,
                        _("The editable filter is installed. Restart GIMP to use it."));
    if (own && copy && !is_confined && !g_bytes_equal(own, copy))
        return conclude(SG_EDITABLE_INSTALLABLE, reason,
                        _("The installed editable filter is from another version of Stillgrain."));
    if (gimp_has_operation(drawable))
        return conclude(SG_EDITABLE_READY, reason, NULL);
    if (!own)
        return conclude(SG_EDITABLE_UNAVAILABLE, reason,
                        _("The editable filter is missing from the plug-in's folder. "
                          "Install Stillgrain again."));
    if (is_confined)
        return conclude(SG_EDITABLE_UNAVAILABLE, reason,
                        _("This GIMP loads editable filters only from the folders in GEGL_PATH, "
                          "and Stillgrain's is not among them."));
    if (copy)
        return conclude(SG_EDITABLE_UNAVAILABLE, reason,
                        _("The editable filter is installed, but GIMP has not loaded it. Restart "
                          "GIMP; if that does not help, start it in a terminal to see why."));
    return conclude(SG_EDITABLE_INSTALLABLE, reason,
                    _("The editable filter is not installed yet."));
}

static gboolean copy_to_gegl(const char *name, GError **error)
{
    g_autofree char *plug_in_folder = sg_environment_get_plug_in_folder(),
                    *gegl_folder = get_gegl_folder();
    g_autofree char *path = g_build_filename(gegl_folder, name, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GBytes) contents = map_file(plug_in_folder, name, error);

    if (!contents)
        return FALSE;
    if (g_mkdir_with_parents(folder, 0755) != 0) {
        int code = errno;
        g_autofree char *shown = g_filename_display_name(folder);
        g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(code),
                    _("The folder \"%s\" cannot be made: %s."), shown, g_strerror(code));
        return FALSE;
    }
    return sg_replace_running_file(path, contents, error);
}

gboolean sg_editable_install(GError **error)
{
    g_autofree char *plug_in_folder = sg_environment_get_plug_in_folder();
    g_autofree char *locale_folder = g_build_filename(plug_in_folder, "locale", NULL);
    g_autoptr(GDir) languages = g_dir_open(locale_folder, 0, NULL);

    for (const char *language; languages && (language = g_dir_read_name(languages));) {
        g_autofree char *catalog =
            g_build_filename("locale", language, "LC_MESSAGES", GETTEXT_PACKAGE ".mo", NULL);
        /* Without one the filter speaks English, which is no reason to stop. */
        copy_to_gegl(catalog, NULL);
    }
    if (!copy_to_gegl(SG_OPERATION_FILE, error))
        return FALSE;

    GimpParasite *mark = gimp_parasite_new(RESTART_PARASITE, 0, 1, "");
    gimp_attach_parasite(mark);
    gimp_parasite_free(mark);
    return TRUE;
}
