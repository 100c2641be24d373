#include "gimp/new-layer.h"

#include "base/error.h"
#include "base/i18n.h"
#include "gimp/selection.h"

const char *sg_new_layer_get_objection(GimpDrawable *source)
{
    if (!GIMP_IS_LAYER(source))
        return _("A mask or a channel cannot be denoised into a new layer.");
    if (gimp_layer_is_floating_sel(GIMP_LAYER(source)))
        return _("A floating selection cannot be denoised into a new layer. Anchor it first.");
    return NULL;
}

static gboolean refuse(GError **error)
{
    g_set_error(error, SG_ERROR, SG_ERROR_LAYER, _("GIMP did not take the new layer: %s"),
                gimp_pdb_get_last_error(gimp_get_pdb()));
    return FALSE;
}

/* GIMP would crop the copies of the layer's filters to the selection. */
static GimpLayer *copy_layer(GimpDrawable *source)
{
    g_autofree GimpDrawableFilter **filters = gimp_drawable_get_filters(source);
    G_GNUC_UNUSED g_autoptr(SgSelectionLoan) loan =
        filters && *filters ? sg_selection_lift(gimp_item_get_image(GIMP_ITEM(source))) : NULL;

    return gimp_layer_copy(GIMP_LAYER(source));
}

GimpDrawable *sg_new_layer_prepare(GimpDrawable *source, GError **error)
{
    const char *objection = sg_new_layer_get_objection(source);

    if (objection) {
        g_set_error_literal(error, SG_ERROR, SG_ERROR_LAYER, objection);
        return NULL;
    }
    g_autofree char *source_name = gimp_item_get_name(GIMP_ITEM(source));
    /* TRANSLATORS: a new layer's name, made from that of the noisy one */
    g_autofree char *name = g_strdup_printf(_("%s denoised"), source_name);
    GimpLayer *copy = copy_layer(source);

    if (!copy) {
        refuse(error);
        return NULL;
    }
    gimp_item_set_name(GIMP_ITEM(copy), name);
    return GIMP_DRAWABLE(copy);
}

gboolean sg_new_layer_insert(GimpDrawable *copy, GimpDrawable *source, GError **error)
{
    GimpItem *below = GIMP_ITEM(source);
    GimpImage *image = gimp_item_get_image(below);

    return gimp_image_insert_layer(image, GIMP_LAYER(copy), GIMP_LAYER(gimp_item_get_parent(below)),
                                   gimp_image_get_item_position(image, below)) ||
           refuse(error);
}
