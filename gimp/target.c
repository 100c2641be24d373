#include "gimp/target.h"

#include "base/error.h"
#include "base/i18n.h"

#include <gmodule.h>

/* What passes its lock on to `item`: a mask's layer, or a layer's group. */
static GimpItem *owner_of(GimpItem *item)
{
    if (GIMP_IS_LAYER_MASK(item))
        return GIMP_ITEM(gimp_layer_from_mask(GIMP_LAYER_MASK(item)));
    return gimp_item_get_parent(item);
}

static gboolean check_unlocked(GimpItem *item, GError **error)
{
    for (; item; item = owner_of(item)) {
        if (gimp_item_get_lock_content(item)) {
            g_autofree char *name = gimp_item_get_name(item);
            g_set_error(error, SG_ERROR, SG_ERROR_LAYER,
                        _("The pixels of \"%s\" are locked. Turn off its \"Lock pixels\" first."),
                        name);
            return FALSE;
        }
    }
    return TRUE;
}

/* NULL if there is nothing against them. */
static const char *objection_to(GimpDrawable **drawables)
{
    gsize count = gimp_core_object_array_get_length((GObject **)drawables);

    if (count == 0)
        return _("No layer is selected. Select the layer to denoise.");
    if (count > 1)
        return _(
            "Several layers are selected, and each has noise of its own. Select one at a time.");
    if (gimp_item_is_group(GIMP_ITEM(drawables[0])))
        return _("A layer group has no pixels of its own. Select a layer inside it, or use "
                 "Layer > New from Visible first.");
    if (gimp_drawable_is_indexed(drawables[0]))
        return _("An indexed image cannot be denoised. Convert it with Image > Mode > RGB first.");
    return NULL;
}

GimpDrawable *sg_target_pick(GimpDrawable **drawables, GError **error)
{
    const char *objection = objection_to(drawables);
    if (objection) {
        g_set_error_literal(error, SG_ERROR, SG_ERROR_LAYER, objection);
        return NULL;
    }
    return check_unlocked(GIMP_ITEM(drawables[0]), error) ? drawables[0] : NULL;
}

/* By name, since GIMP 3.0 has no such layers. */
static gboolean draws_itself(GimpDrawable *drawable)
{
    GType interface = g_type_from_name("GimpRasterizable");
    if (!interface || !G_TYPE_CHECK_INSTANCE_TYPE(drawable, interface))
        return FALSE;

    gboolean (*is_rasterized)(GimpDrawable *) = NULL;
    return !g_module_symbol(g_module_open(NULL, 0), "gimp_rasterizable_is_rasterized",
                            (gpointer *)&is_rasterized) ||
           !is_rasterized(drawable);
}

gboolean sg_target_check_own_pixels(GimpDrawable *drawable, GError **error)
{
    if (!draws_itself(drawable))
        return TRUE;
    g_set_error_literal(error, SG_ERROR, SG_ERROR_LAYER,
                        _("This layer is drawn from a linked file, a text or a shape. Turn on "
                          "\"Keep editable\", or use Layer > Rasterize first."));
    return FALSE;
}
