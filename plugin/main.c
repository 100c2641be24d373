/* The plug-in's entry point and its list of procedures. */
#include "gimp/environment.h"
#include "gimp/names.h"
#include "plugin/batch.h"
#include "plugin/filter.h"
#include "plugin/reconstruct.h"
#include "plugin/stack.h"

#define SG_TYPE_PLUG_IN (sg_plug_in_get_type())
G_DECLARE_FINAL_TYPE(SgPlugIn, sg_plug_in, SG, PLUG_IN, GimpPlugIn)

struct _SgPlugIn {
    GimpPlugIn parent_instance;
};

G_DEFINE_FINAL_TYPE(SgPlugIn, sg_plug_in, GIMP_TYPE_PLUG_IN)

static const struct {
    const char *name;
    GimpProcedure *(*create)(GimpPlugIn *plug_in);
} procedures[] = {
    {SG_FILTER_NAME, sg_filter_new},
    {SG_BATCH_NAME, sg_batch_procedure_new},
    {SG_RECONSTRUCT_NAME, sg_reconstruct_procedure_new},
    {SG_STACK_NAME, sg_stack_procedure_new},
};

static GList *query_procedures(G_GNUC_UNUSED GimpPlugIn *plug_in)
{
    GList *names = NULL;

    for (gsize i = 0; i < G_N_ELEMENTS(procedures); i++)
        names = g_list_append(names, g_strdup(procedures[i].name));
    return names;
}

static GimpProcedure *create_procedure(GimpPlugIn *plug_in, const char *name)
{
    for (gsize i = 0; i < G_N_ELEMENTS(procedures); i++) {
        if (g_str_equal(name, procedures[i].name))
            return procedures[i].create(plug_in);
    }
    return NULL;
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
