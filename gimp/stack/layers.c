#include "gimp/stack/layers.h"

#include "base/error.h"
#include "base/i18n.h"

#define RESULT_PARASITE "stillgrain-merged"

static gboolean is_result(GimpItem *layer)
{
    GimpParasite *mark = gimp_item_get_parasite(layer, RESULT_PARASITE);

    gimp_parasite_free(mark);
    return mark != NULL;
}

/* From the top down, without the groups themselves. Takes the array over. */
static void collect(GPtrArray *layers, GimpItem **items, gboolean takes_all)
{
    for (GimpItem **item = items; *item; item++) {
        if (!takes_all && (!gimp_item_get_visible(*item) || is_result(*item)))
            continue;
        if (gimp_item_is_group(*item))
            collect(layers, gimp_item_get_children(*item), takes_all);
        else if (!g_ptr_array_find(layers, *item, NULL))
            g_ptr_array_add(layers, *item);
    }
    g_free(items);
}

static GPtrArray *list_layers(GimpImage *image, gboolean takes_all)
{
    GPtrArray *layers = g_ptr_array_new();

    collect(layers, (GimpItem **)gimp_image_get_layers(image), takes_all);
    return layers;
}

static GPtrArray *list_chosen(GimpImage *image, GimpDrawable **drawables, gboolean keeps_order,
                              GError **error)
{
    g_autoptr(GPtrArray) chosen = g_ptr_array_new(), all = list_layers(image, TRUE);

    for (GimpItem **item = (GimpItem **)drawables; *item; item++) {
        if (GIMP_IS_LAYER(*item) && gimp_item_is_group(*item)) {
            collect(chosen, gimp_item_get_children(*item), FALSE);
        } else if (g_ptr_array_find(all, *item, NULL)) {
            g_ptr_array_add(chosen, *item);
        } else {
            g_set_error_literal(
                error, SG_ERROR, SG_ERROR_LAYER,
                _("Only layers of this image can be merged, and no masks or channels."));
            return NULL;
        }
    }
    for (guint i = all->len; i-- > 0;) {
        if (!g_ptr_array_find(chosen, all->pdata[i], NULL))
            g_ptr_array_remove_index(all, i);
    }
    return g_ptr_array_ref(keeps_order ? chosen : all);
}

static gboolean check_image(GimpImage *image, GError **error)
{
    const char *objection =
        gimp_image_get_base_type(image) == GIMP_INDEXED
            ? _("An indexed image cannot be denoised. Convert it with Image > Mode > RGB first.")
        : gimp_image_get_floating_sel(image)
            ? _("A floating selection cannot be denoised into a new layer. Anchor it first.")
            : NULL;

    if (objection)
        g_set_error_literal(error, SG_ERROR, SG_ERROR_LAYER, objection);
    return !objection;
}

SgFrames *sg_stack_layers_find(GimpImage *image, GimpDrawable **drawables, gboolean keeps_order,
                               int reference, GError **error)
{
    if (!check_image(image, error))
        return NULL;

    g_autoptr(GPtrArray) layers = gimp_core_object_array_get_length((GObject **)drawables) > 1
                                      ? list_chosen(image, drawables, keeps_order, error)
                                      : list_layers(image, FALSE);
    g_autoptr(SgFrames) frames = sg_frames_new();
    if (layers && layers->len < 2) {
        g_set_error_literal(
            error, SG_ERROR, SG_ERROR_LAYER,
            _("Merging needs at least two frames of one scene, as selected or visible "
              "layers. File > Open as Layers adds them to an image."));
        return NULL;
    }
    if (!layers || !sg_stack_check_count((int)layers->len, reference, error))
        return NULL;
    for (guint i = 0; i < layers->len; i++) {
        g_autofree char *name = gimp_item_get_name(layers->pdata[i]);

        if (!sg_frames_add(frames, layers->pdata[i], name, error))
            return NULL;
    }
    return g_steal_pointer(&frames);
}

static gboolean refuse(GError **error)
{
    g_set_error(error, SG_ERROR, SG_ERROR_LAYER, _("GIMP did not take the new layer: %s"),
                gimp_pdb_get_last_error(gimp_get_pdb()));
    return FALSE;
}

GimpLayer *sg_stack_layer_prepare(GimpImage *image, const SgFrames *frames, const SgMerged *merged,
                                  GError **error)
{
    static const GimpImageType types[] = {GIMP_GRAY_IMAGE, GIMP_GRAYA_IMAGE, GIMP_RGB_IMAGE,
                                          GIMP_RGBA_IMAGE};
    const SgLayer *original = &merged->original;
    GimpDrawable *reference = frames->drawables[merged->reference];
    /* TRANSLATORS: a new layer's name, made from that of the reference frame */
    g_autofree char *name = g_strdup_printf(_("%s merged"), frames->frames[merged->reference].name);
    GimpLayer *layer =
        gimp_layer_new(image, name, original->width, original->height,
                       types[original->format.colors - 1 + original->format.has_alpha], 100,
                       gimp_image_get_default_new_layer_mode(image));
    int x = 0, y = 0;

    if (!layer) {
        refuse(error);
        return NULL;
    }
    GimpParasite *mark = gimp_parasite_new(RESULT_PARASITE, GIMP_PARASITE_PERSISTENT, 1, "");
    gimp_item_attach_parasite(GIMP_ITEM(layer), mark);
    gimp_parasite_free(mark);
    if (gimp_item_is_valid(GIMP_ITEM(reference)))
        gimp_drawable_get_offsets(reference, &x, &y);
    gimp_layer_set_offsets(layer, x, y);
    return layer;
}

/* NULL if they were all deleted while a dialog was open. */
static GimpItem *find_top_frame(GimpImage *image, const SgFrames *frames)
{
    g_autoptr(GPtrArray) layers = list_layers(image, TRUE);

    for (guint i = 0; i < layers->len; i++) {
        for (int k = 0; k < frames->count; k++) {
            if (layers->pdata[i] == frames->drawables[k])
                return layers->pdata[i];
        }
    }
    return NULL;
}

gboolean sg_stack_layer_insert(GimpImage *image, GimpLayer *layer, const SgFrames *frames,
                               GError **error)
{
    GimpItem *below = find_top_frame(image, frames);

    return gimp_image_insert_layer(image, layer,
                                   below ? GIMP_LAYER(gimp_item_get_parent(below)) : NULL,
                                   below ? gimp_image_get_item_position(image, below) : 0) ||
           refuse(error);
}
