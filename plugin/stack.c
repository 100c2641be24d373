#include "plugin/stack.h"

#include "base/error.h"
#include "base/i18n.h"
#include "gimp/apply.h"
#include "gimp/arguments.h"
#include "gimp/names.h"
#include "gimp/remembered.h"
#include "gimp/stack/layers.h"
#include "ui/stack/dialog.h"

/* The plug-in object owns it. It ends after GIMP has the return values, so nobody waits while the
 * memory and the card are given back. */
typedef struct {
    SgFrames *frames;
    SgMerged *merged;
    SgDevice *device;
    GimpLayer *layer;
    SgDeviceStatus status;
    gint64 start_us;
} Run;

static void run_free(gpointer data)
{
    Run *run = data;

    g_clear_pointer(&run->device, sg_device_free);
    g_clear_pointer(&run->merged, sg_merged_free);
    g_free(run);
}

/* Their names and order are public: append only. */
static void declare_return_values(GimpProcedure *procedure)
{
    gimp_procedure_add_layer_return_value(procedure, "layer", "Layer", "The new layer", FALSE,
                                          G_PARAM_READWRITE);
    gimp_procedure_add_int_return_value(procedure, "reference", "Reference",
                                        "The frame that the others followed, from 1", 1,
                                        SG_MAX_FRAMES, 1, G_PARAM_READWRITE);
    gimp_procedure_add_string_return_value(procedure, "left-out", "Left out",
                                           "A line for each frame that was left out, or empty", "",
                                           G_PARAM_READWRITE);
    gimp_procedure_add_string_return_value(procedure, "device-name", "Device", "What did the work",
                                           "", G_PARAM_READWRITE);
    gimp_procedure_add_double_return_value(procedure, "seconds", "Seconds",
                                           "From starting the device to the finished layer", 0,
                                           G_MAXDOUBLE, 0, G_PARAM_READWRITE);
}

static char *list_left_out(const Run *run)
{
    g_autoptr(GString) lines = g_string_new(NULL);

    for (int i = 0; i < run->frames->count; i++) {
        g_autofree char *line = sg_merged_explain(run->merged, run->frames->frames, i);

        if (line)
            g_string_append_printf(lines, "%s%s", lines->len ? "\n" : "", line);
    }
    return g_strdup(lines->str);
}

static GimpValueArray *succeed(GimpProcedure *procedure, const Run *run, GimpRunMode run_mode)
{
    GimpValueArray *values = gimp_procedure_new_return_values(procedure, GIMP_PDB_SUCCESS, NULL);
    g_autofree char *left_out = list_left_out(run);

    /* GIMP then composites all the layers, which a script may never need. */
    if (run_mode != GIMP_RUN_NONINTERACTIVE)
        gimp_displays_flush();
    if (*left_out && run_mode != GIMP_RUN_INTERACTIVE)
        gimp_message(left_out);
    if (run->status.warn)
        gimp_message(run->status.note);
    GIMP_VALUES_SET_LAYER(values, 1, run->layer);
    GIMP_VALUES_SET_INT(values, 2, run->merged->reference + 1);
    GIMP_VALUES_SET_STRING(values, 3, left_out);
    GIMP_VALUES_SET_STRING(values, 4, run->status.name);
    GIMP_VALUES_SET_DOUBLE(values, 5,
                           (double)(g_get_monotonic_time() - run->start_us) / G_USEC_PER_SEC);
    return values;
}

static gboolean add_layer(Run *run, GimpImage *image, const SgSettings *settings, GError **error)
{
    run->layer = sg_stack_layer_prepare(image, run->frames, run->merged, error);
    if (!run->layer)
        return FALSE;

    g_autoptr(GeglBuffer) buffer = gimp_drawable_get_buffer(GIMP_DRAWABLE(run->layer));
    const gboolean is_rendered =
        sg_frames_render(run->frames, run->merged, settings, run->device, buffer, error) &&
        sg_device_get_status(run->device, &run->status, error);
    g_clear_object(&buffer);
    if (!is_rendered || !sg_stack_layer_insert(image, run->layer, run->frames, error)) {
        gimp_item_delete(GIMP_ITEM(run->layer));
        return FALSE;
    }
    return TRUE;
}

static gboolean merge(Run *run, GimpRunMode run_mode, GimpImage *image, GimpProcedureConfig *config,
                      GimpProcedure *procedure, GError **error)
{
    g_auto(SgSettings) settings;
    int reference = 0;

    sg_settings_init(&settings);
    gimp_progress_init(_("Merging the frames"));
    if (run_mode == GIMP_RUN_WITH_LAST_VALS)
        sg_remembered_adapt(config, &(SgTarget){.drawable = run->frames->drawables[0]}, run_mode);
    if (run_mode == GIMP_RUN_INTERACTIVE &&
        !sg_stack_dialog_run(procedure, config, run->frames, &run->merged, &run->device, error))
        return FALSE;
    if (!sg_arguments_read(config, &settings, SG_IN_STACK, error))
        return FALSE;

    g_object_get(config, "reference", &reference, NULL);
    const SgStackJob job = sg_frames_get_job(run->frames, reference, &settings);
    run->start_us = g_get_monotonic_time();
    if (!run->device)
        run->device = sg_device_new(&settings, sg_stack_count_pixels(&job), error);
    if (run->device && !run->merged)
        run->merged = sg_stack_merge(run->device, &job, error);
    return run->device && run->merged && add_layer(run, image, &settings, error);
}

static GimpValueArray *run_procedure(GimpProcedure *procedure, GimpRunMode run_mode,
                                     GimpImage *image, GimpDrawable **drawables,
                                     GimpProcedureConfig *config, G_GNUC_UNUSED gpointer user_data)
{
    const gboolean is_scripted = run_mode == GIMP_RUN_NONINTERACTIVE;
    g_autoptr(GError) error = NULL;
    Run *run = g_new0(Run, 1);
    int reference = 0;

    g_object_set_data_full(G_OBJECT(gimp_get_plug_in()), "stillgrain-stack", run, run_free);
    /* What was right for the last stack says nothing of this one. */
    if (!is_scripted)
        g_object_set(config, "reference", 0, NULL);
    g_object_get(config, "reference", &reference, NULL);
    sg_apply_start_gegl();

    g_autoptr(SgFrames) frames = run->frames =
        sg_stack_layers_find(image, drawables, is_scripted, reference, &error);
    if (frames && merge(run, run_mode, image, config, procedure, &error))
        return succeed(procedure, run, run_mode);
    if (g_error_matches(error, SG_ERROR, SG_ERROR_CANCELLED))
        return gimp_procedure_new_return_values(procedure, GIMP_PDB_CANCEL, NULL);
    return gimp_procedure_new_return_values(procedure, GIMP_PDB_EXECUTION_ERROR,
                                            g_steal_pointer(&error));
}

GimpProcedure *sg_stack_procedure_new(GimpPlugIn *plug_in)
{
    GimpProcedure *procedure = gimp_image_procedure_new(
        plug_in, SG_STACK_NAME, GIMP_PDB_PROC_TYPE_PLUGIN, run_procedure, NULL, NULL);

    gimp_procedure_set_image_types(procedure, "*");
    gimp_procedure_set_sensitivity_mask(procedure, GIMP_PROCEDURE_SENSITIVE_DRAWABLE |
                                                       GIMP_PROCEDURE_SENSITIVE_DRAWABLES |
                                                       GIMP_PROCEDURE_SENSITIVE_NO_DRAWABLES);
    gimp_procedure_set_menu_label(procedure, _("Stillgrain Merge _Frames..."));
    gimp_procedure_add_menu_path(procedure, "<Image>/Filters/Enhance");
    gimp_procedure_set_documentation(
        procedure, _("Merge several shots of one scene into one with less noise"),
        "Aligns the given layers, or all visible ones if only one is given, and adds a layer with "
        "their denoised mean. What moves is taken from the reference alone.",
        SG_STACK_NAME);
    gimp_procedure_set_attribution(procedure, "The Stillgrain project", "GPL-3.0-or-later", "2026");
    gimp_procedure_add_int_argument(
        procedure, "reference", _("Reference"),
        _("The frame that the others follow, from 1. 0 picks the sharpest"), 0, SG_MAX_FRAMES, 0,
        G_PARAM_READWRITE);
    sg_arguments_declare(procedure, SG_IN_STACK);
    declare_return_values(procedure);
    return procedure;
}
