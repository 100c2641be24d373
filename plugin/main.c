/* The plug-in's entry point and its list of procedures. */
#include "gimp/environment.h"
#include "gimp/names.h"
#include "plugin/batch.h"
#include "plugin/filter.h"

#define SG_TYPE_PLUG_IN (sg_plug_in_get_type())
G_DECLARE_FINAL_TYPE(SgPlugIn, sg_plug_in, SG, PLUG_IN, GimpPlugIn)

struct _SgPlugIn {
    GimpPlugIn parent_instance;
};

G_DEFINE_FINAL_TYPE(SgPlugIn, sg_plug_in, GIMP_TYPE_PLUG_IN)

static GList *query_procedures(G_GNUC_UNUSED GimpPlugIn *plug_in)
{
    return g_list_append(g_list_append(NULL, g_strdup(SG_FILTER_NAME)), g_strdup(SG_BATCH_NAME));
}

static GimpProcedure *create_procedure(GimpPlugIn *plug_in, const char *name)
{
    if (g_str_equal(name, SG_BATCH_NAME))
        return sg_batch_procedure_new(plug_in);
    return g_str_equal(name, SG_FILTER_NAME) ? sg_filter_new(plug_in) : NULL;
}

static void sg_plug_in_class_init(SgPlugInClass *class)
{
    GimpPlugInClass *plug_in_class = GIMP_PLUG_IN_CLASS(class);

    sg_environment_prepare();
    plug_in_class->query_procedures = query_procedures;
    plug_in_class->create_procedure = create_procedure;
}

static void sg_plug_in_init(G_GNUC_UNUSED SgPlugIn *plug_in) {}

GIMP_MAIN(SG_TYPE_PLUG_IN)
