/* A plug-in that only copies the layer, as quickly as GIMP allows: the floor under any filter.
 * Given several layers it only reads them, which is the floor under merging them. */
#include <libgimp/gimp.h>

#define NAME "plug-in-stillgrain-copy"
#define STRIP_ROWS 128 /* of GIMP's tiles */

G_DECLARE_FINAL_TYPE(SgCopy, sg_copy, SG, COPY, GimpPlugIn)

struct _SgCopy {
    GimpPlugIn parent_instance;
};

G_DEFINE_FINAL_TYPE(SgCopy, sg_copy, GIMP_TYPE_PLUG_IN)

static void transfer(GimpDrawable *drawable, gboolean writes)
{
    g_autoptr(GeglBuffer) from = gimp_drawable_get_buffer(drawable);
    g_autoptr(GeglBuffer) to = writes ? gimp_drawable_get_shadow_buffer(drawable) : NULL;
    GeglRectangle strip = {0, 0, gegl_buffer_get_width(from), STRIP_ROWS};
    g_autofree void *pixels =
        g_malloc_n((gsize)strip.width * STRIP_ROWS, gimp_drawable_get_bpp(drawable));

    for (; strip.y < gegl_buffer_get_height(from); strip.y += STRIP_ROWS) {
        gegl_buffer_get(from, &strip, 1, NULL, pixels, GEGL_AUTO_ROWSTRIDE, GEGL_ABYSS_NONE);
        if (writes)
            gegl_buffer_set(to, &strip, 0, NULL, pixels, GEGL_AUTO_ROWSTRIDE);
    }
    if (writes)
        gegl_buffer_flush(to);
}

static GimpValueArray *run(GimpProcedure *procedure, G_GNUC_UNUSED GimpRunMode run_mode,
                           G_GNUC_UNUSED GimpImage *image, GimpDrawable **drawables,
                           G_GNUC_UNUSED GimpProcedureConfig *config, G_GNUC_UNUSED gpointer data)
{
    g_setenv("GEGL_PATH", "", TRUE); /* loads no operations */
    gegl_init(NULL, NULL);
    g_object_set(gegl_config(), "tile-cache-size", (guint64)32 << 20, NULL);
    for (GimpDrawable **drawable = drawables; *drawable; drawable++)
        transfer(*drawable, !drawables[1]);
    return gimp_procedure_new_return_values(
        procedure,
        drawables[1] || gimp_drawable_merge_shadow(drawables[0], TRUE) ? GIMP_PDB_SUCCESS
                                                                       : GIMP_PDB_EXECUTION_ERROR,
        NULL);
}

static GList *query_procedures(G_GNUC_UNUSED GimpPlugIn *plug_in)
{
    return g_list_append(NULL, g_strdup(NAME));
}

static GimpProcedure *create_procedure(GimpPlugIn *plug_in, const char *name)
{
    return gimp_image_procedure_new(plug_in, name, GIMP_PDB_PROC_TYPE_PLUGIN, run, NULL, NULL);
}

static void sg_copy_class_init(SgCopyClass *class)
{
    GIMP_PLUG_IN_CLASS(class)->query_procedures = query_procedures;
    GIMP_PLUG_IN_CLASS(class)->create_procedure = create_procedure;
}

static void sg_copy_init(G_GNUC_UNUSED SgCopy *copy) {}

GIMP_MAIN(sg_copy_get_type())
