#include "gimp/editable.h"

#include "base/error.h"
#include "base/i18n.h"
#include "gimp/arguments.h"
#include "gimp/editable-install.h"
#include "gimp/names.h"
#include "gimp/selection.h"

/* GIMP does not tell whether a filter has a selection, so those that have none get this name. The
 * others, and all that GIMP's own dialog adds, have the operation's title. */
#define WHOLE_LAYER_NAME "Stillgrain"
#define EDIT_PARASITE "stillgrain-last-edit"

GimpDrawableFilter *sg_editable_find(GimpDrawable *drawable)
{
    g_autofree GimpDrawableFilter **filters = gimp_drawable_get_filters(drawable);

    for (GimpDrawableFilter **filter = filters; filter && *filter; filter++) {
        g_autofree char *operation = gimp_drawable_filter_get_operation_name(*filter);
        g_autofree char *reason = NULL;

        /* Another version's operation has other properties. */
        if (g_strcmp0(operation, SG_OPERATION_NAME) == 0 &&
            gimp_drawable_filter_get_visible(*filter))
            return sg_editable_check(drawable, &reason) == SG_EDITABLE_READY ? *filter : NULL;
    }
    return NULL;
}

void sg_editable_read(GimpDrawableFilter *filter, SgSettings *settings)
{
    GimpDrawableFilterConfig *config = gimp_drawable_filter_get_config(filter);

    /* The operation has its choices and its file as texts. */
    for (const SgSetting *setting = NULL; (setting = sg_setting_next(setting, SG_IN_PRESET));) {
        g_autofree char *text = NULL;

        if (setting->kind == SG_SETTING_NUMBER) {
            g_object_get(config, setting->name, G_STRUCT_MEMBER_P(settings, setting->offset), NULL);
        } else {
            g_object_get(config, setting->name, &text, NULL);
            sg_settings_set(settings, setting->name, text ? text : "", NULL);
        }
    }
    if (settings->sigma > 0) {
        g_clear_pointer(&settings->profile, g_free);
        g_clear_pointer(&settings->profile_data, g_free);
    }
}

gboolean sg_editable_is_lowest(GimpDrawable *drawable, GimpDrawableFilter *filter)
{
    g_autofree GimpDrawableFilter **filters = gimp_drawable_get_filters(drawable);
    gboolean is_below = !filter;

    for (GimpDrawableFilter **other = filters; other && *other; other++) {
        if (is_below && gimp_drawable_filter_get_visible(*other))
            return FALSE;
        is_below |= *other == filter;
    }
    return TRUE;
}

static GimpDrawableFilter *get_topmost(GimpDrawable *drawable)
{
    g_autofree GimpDrawableFilter **filters = gimp_drawable_get_filters(drawable);
    return filters ? filters[0] : NULL;
}

gboolean sg_editable_can_undo(GimpDrawable *drawable, GimpDrawableFilter *filter)
{
    g_autofree char *name = gimp_drawable_filter_get_name(filter);
    return get_topmost(drawable) == filter && g_strcmp0(name, WHOLE_LAYER_NAME) == 0;
}

/* libgimp would send its own defaults for the blending, so that is taken from `former`, if any. */
static void configure(GimpDrawableFilter *filter, const SgSettings *settings,
                      GimpDrawableFilter *former)
{
    GimpDrawableFilterConfig *config = gimp_drawable_filter_get_config(filter);

    sg_arguments_write(config, settings, SG_DECIDES_CHANGES | SG_DECIDES_PACKING);
    g_object_set(config, "sigma", settings->sigma, "profile", "", "profile-data",
                 settings->profile_data ? settings->profile_data : "", NULL);
    if (former) {
        gimp_drawable_filter_set_opacity(filter, gimp_drawable_filter_get_opacity(former));
        gimp_drawable_filter_set_blend_mode(filter, gimp_drawable_filter_get_blend_mode(former));
    }
}

/* On top, in place of `former` if there is one. */
static gboolean add(GimpDrawable *drawable, const SgSettings *settings, GimpDrawableFilter *former,
                    GError **error)
{
    GimpImage *image = gimp_item_get_image(GIMP_ITEM(drawable));
    const gboolean is_whole = former || gimp_selection_is_empty(image);
    GimpDrawableFilter *filter =
        gimp_drawable_filter_new(drawable, SG_OPERATION_NAME, is_whole ? WHOLE_LAYER_NAME : "");

    configure(filter, settings, former);
    /* GIMP crops a filter's input to the selection's bounds (gimp_drawable_filter_sync_region()).
     * The operation would then measure other noise, and lack the pixels around them. */
    G_GNUC_UNUSED g_autoptr(SgSelectionLoan) loan =
        is_whole ? sg_selection_lift(image) : sg_selection_span(drawable);
    gimp_drawable_append_filter(drawable, filter); /* it returns no status */
    g_autofree char *complaint = g_strdup(gimp_pdb_get_last_error(gimp_get_pdb()));

    if (get_topmost(drawable) != filter) {
        g_set_error(error, SG_ERROR, SG_ERROR_LAYER, _("GIMP did not take the filter: %s"),
                    complaint);
        return FALSE;
    }
    if (former)
        gimp_drawable_filter_delete(former);
    return TRUE;
}

static void change(GimpDrawable *drawable, GimpDrawableFilter *filter, const SgSettings *settings)
{
    g_autofree char *unique = g_uuid_string_random();
    GimpParasite *mark =
        gimp_parasite_new(EDIT_PARASITE, GIMP_PARASITE_PERSISTENT, strlen(unique), unique);

    configure(filter, settings, filter);
    gimp_drawable_filter_update(filter);
    /* Only for this does GIMP count the image as changed, and ask before it is closed. */
    gimp_item_attach_parasite(GIMP_ITEM(drawable), mark);
    gimp_parasite_free(mark);
}

gboolean sg_editable_apply(GimpDrawable *drawable, GimpDrawableFilter *filter,
                           const SgSettings *settings, GError **error)
{
    GimpImage *image = gimp_item_get_image(GIMP_ITEM(drawable));
    g_autofree char *reason = NULL;

    if (sg_editable_check(drawable, &reason) != SG_EDITABLE_READY) {
        g_set_error_literal(error, SG_ERROR, SG_ERROR_LAYER, reason);
        return FALSE;
    }
    if (filter && !sg_editable_can_undo(drawable, filter)) {
        change(drawable, filter, settings);
        return TRUE;
    }
    gimp_image_undo_group_start(image);
    const gboolean is_added = add(drawable, settings, filter, error);
    gimp_image_undo_group_end(image);
    return is_added;
}
