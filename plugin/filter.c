#include "plugin/filter.h"

#include "plugin/apply.h"
#include "plugin/arguments.h"
#include "plugin/target.h"
#include "ui/dialog.h"

/* A plug-in inherits the size of GIMP's tile cache, and would fill it with a second copy of the
 * image. Each tile passes through once, so a small cache loses nothing. */
#define TILE_CACHE_BYTES ((guint64)8 << 20)

/* The procedure's return values. */
typedef struct {
    char *device_name;
    char *device_note;
    SgNoiseFigures noise;
    double seconds;
} Report;

static void report_clear(Report *report)
{
    g_free(report->device_name);
    g_free(report->device_note);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Report, report_clear)

/* Their names and order are public: append only. */
static void report_declare(GimpProcedure *procedure)
{
    gimp_procedure_add_string_return_value(
        procedure, "device-name", "Device",
        "What did the work. Empty if the selection misses the drawable", "", G_PARAM_READWRITE);
    gimp_procedure_add_string_return_value(procedure, "device-note", "Device note",
                                           "Why the device \"auto\" used the CPU, or empty", "",
                                           G_PARAM_READWRITE);
    gimp_procedure_add_double_return_value(
        procedure, "luminance-noise", "Luminance noise",
        "Deviation of the measured, given or loaded luminance noise, where white is 255", 0,
        G_MAXDOUBLE, 0, G_PARAM_READWRITE);
    gimp_procedure_add_double_return_value(procedure, "color-noise", "Color noise",
                                           "The same for color noise. 0 on gray", 0, G_MAXDOUBLE, 0,
                                           G_PARAM_READWRITE);
    gimp_procedure_add_double_return_value(procedure, "seconds", "Seconds",
                                           "From starting the device to the finished drawable", 0,
                                           G_MAXDOUBLE, 0, G_PARAM_READWRITE);
}

static GimpValueArray *report_to_values(const Report *report, GimpProcedure *procedure)
{
    GimpValueArray *values = gimp_procedure_new_return_values(procedure, GIMP_PDB_SUCCESS, NULL);
    GIMP_VALUES_SET_STRING(values, 1, report->device_name ? report->device_name : "");
    GIMP_VALUES_SET_STRING(values, 2, report->device_note ? report->device_note : "");
    GIMP_VALUES_SET_DOUBLE(values, 3, report->noise.luminance);
    GIMP_VALUES_SET_DOUBLE(values, 4, report->noise.color);
    GIMP_VALUES_SET_DOUBLE(values, 5, report->seconds);
    return values;
}

/* The plug-in object owns the device. It ends after GIMP has the return values, so nobody waits
 * while the card is given back. */
static SgDevice *start_device(const SgSettings *settings, SgRect rect, GError **error)
{
    SgDevice *device = sg_device_new(settings, sg_rect_area(rect), error);
    g_object_set_data_full(G_OBJECT(gimp_get_plug_in()), "stillgrain-device", device,
                           device ? (GDestroyNotify)sg_device_free : NULL);
    return device;
}

static gboolean denoise(GimpDrawable *drawable, SgRect rect, GimpProcedureConfig *config,
                        Report *report, GError **error)
{
    gint64 start_us = g_get_monotonic_time();
    g_auto(SgSettings) settings;
    SgDeviceStatus status;

    sg_settings_init(&settings);
    if (!sg_arguments_read(config, &settings, error))
        return FALSE;
    SgDevice *device = start_device(&settings, rect, error);
    if (!device)
        return FALSE;

    gegl_init(NULL, NULL);
    g_object_set(gegl_config(), "tile-cache-size", TILE_CACHE_BYTES, NULL);
    if (!sg_apply_render(drawable, rect, &settings, device, &report->noise, error) ||
        !sg_device_get_status(device, &status, error) || !sg_apply_commit(drawable, rect, error))
        return FALSE;
    gimp_displays_flush();
    report->seconds = (double)(g_get_monotonic_time() - start_us) / G_USEC_PER_SEC;
    report->device_name = g_strdup(status.name);
    report->device_note = g_strdup(status.note);
    if (status.warn)
        gimp_message(status.note);
    return TRUE;
}

static GimpValueArray *run(GimpProcedure *procedure, GimpRunMode run_mode,
                           G_GNUC_UNUSED GimpImage *image, GimpDrawable **drawables,
                           GimpProcedureConfig *config, G_GNUC_UNUSED gpointer user_data)
{
    GError *error = NULL; /* the return values take it */
    g_auto(Report) report = {0};
    SgRect rect;

    GimpDrawable *drawable = sg_target_pick(drawables, &error);
    if (!drawable)
        return gimp_procedure_new_return_values(procedure, GIMP_PDB_EXECUTION_ERROR, error);
    /* Buffers need none of GEGL's operations, and loading them is half of its start. */
    if (run_mode != GIMP_RUN_INTERACTIVE)
        g_setenv("GEGL_PATH", "", TRUE);
    else if (!sg_dialog_run(procedure, config))
        return gimp_procedure_new_return_values(procedure, GIMP_PDB_CANCEL, NULL);

    /* As with GIMP's own filters a miss is no error, so a script can go through every layer. */
    if (!sg_apply_get_rect(drawable, &rect)) {
        if (run_mode != GIMP_RUN_NONINTERACTIVE)
            gimp_message("The selection misses the layer, so nothing was denoised. "
                         "Select > None denoises all of it.");
    } else if (!denoise(drawable, rect, config, &report, &error)) {
        return gimp_procedure_new_return_values(procedure, GIMP_PDB_EXECUTION_ERROR, error);
    }
    return report_to_values(&report, procedure);
}

GimpProcedure *sg_filter_new(GimpPlugIn *plug_in)
{
    GimpProcedure *procedure = gimp_image_procedure_new(plug_in, SG_FILTER_NAME,
                                                        GIMP_PDB_PROC_TYPE_PLUGIN, run, NULL, NULL);

    /* Always in the menu: a message that says what to do helps more than a greyed-out entry. */
    gimp_procedure_set_image_types(procedure, "*");
    gimp_procedure_set_sensitivity_mask(procedure, GIMP_PROCEDURE_SENSITIVE_DRAWABLE |
                                                       GIMP_PROCEDURE_SENSITIVE_DRAWABLES);
    gimp_procedure_set_menu_label(procedure, "S_tillgrain Denoise...");
    gimp_procedure_add_menu_path(procedure, "<Image>/Filters/Enhance");
    gimp_procedure_set_documentation(
        procedure, "Measure the noise of a photo and remove it",
        "Denoises one RGB or gray layer, mask or channel at its own precision, inside the "
        "selection. Runs on an NVIDIA card where there is one, and otherwise on the CPU.",
        NULL);
    gimp_procedure_set_attribution(procedure, "The Stillgrain project", "GPL-3.0-or-later", "2026");
    sg_arguments_declare(procedure);
    report_declare(procedure);
    return procedure;
}
