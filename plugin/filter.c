#include "plugin/filter.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/text.h"
#include "gimp/apply.h"
#include "gimp/arguments.h"
#include "gimp/editable.h"
#include "gimp/names.h"
#include "gimp/new-layer.h"
#include "gimp/own-noise.h"
#include "gimp/pixels.h"
#include "gimp/remembered.h"
#include "gimp/target.h"
#include "ui/filter/dialog.h"

/* The preview reads the same tiles again for each move of a slider. */
#define DIALOG_TILE_CACHE_BYTES ((guint64)128 << 20)
#define DEVICE_KEY "stillgrain-device"

/* The procedure's return values. */
typedef struct {
    SgDeviceStatus device;
    SgNoiseFigures noise;
    double seconds;
} Report;

/* Their names and order are public: append only. */
static void report_declare(GimpProcedure *procedure)
{
    gimp_procedure_add_string_return_value(
        procedure, "device-name", "Device",
        "What did the work. Empty if the selection misses the drawable, and with keep-editable", "",
        G_PARAM_READWRITE);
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
    GIMP_VALUES_SET_STRING(values, 1, report->device.name ? report->device.name : "");
    GIMP_VALUES_SET_STRING(values, 2, report->device.note ? report->device.note : "");
    GIMP_VALUES_SET_DOUBLE(values, 3, report->noise.luminance);
    GIMP_VALUES_SET_DOUBLE(values, 4, report->noise.color);
    GIMP_VALUES_SET_DOUBLE(values, 5, report->seconds);
    return values;
}

/* The plug-in object owns the device, until the next function takes it. */
static void keep_device(SgDevice *device)
{
    if (device)
        g_object_set_data_full(G_OBJECT(gimp_get_plug_in()), DEVICE_KEY, device,
                               (GDestroyNotify)sg_device_free);
}

static gpointer free_device(gpointer plug_in)
{
    g_object_set_data(plug_in, DEVICE_KEY, NULL);
    return NULL;
}

/* Into `target`, which is the drawable itself or a prepared copy. */
static gboolean commit(GimpDrawable *target, GimpDrawable *drawable, SgRect rect, GError **error)
{
    GimpImage *image = gimp_item_get_image(GIMP_ITEM(drawable));

    if (target == drawable)
        return sg_apply_commit(drawable, rect, error);
    gimp_image_undo_group_start(image);
    gboolean is_done =
        sg_new_layer_insert(target, drawable, error) && sg_apply_commit(target, rect, error);
    gimp_image_undo_group_end(image);
    return is_done;
}

/* The pixels' format would also tell of a linear profile, but the card must start before GEGL. */
static gboolean has_linear_precision(GimpDrawable *drawable)
{
    switch (gimp_image_get_precision(gimp_item_get_image(GIMP_ITEM(drawable)))) {
    case GIMP_PRECISION_U8_LINEAR:
    case GIMP_PRECISION_U16_LINEAR:
    case GIMP_PRECISION_U32_LINEAR:
    case GIMP_PRECISION_HALF_LINEAR:
    case GIMP_PRECISION_FLOAT_LINEAR:
    case GIMP_PRECISION_DOUBLE_LINEAR:
        return TRUE;
    default:
        return FALSE;
    }
}

static gboolean denoise(GimpDrawable *drawable, SgRect rect, const SgSettings *settings,
                        SgDevice *device, Report *report, GError **error)
{
    gint64 start_us = g_get_monotonic_time();

    if (!settings->new_layer && !sg_target_check_own_pixels(drawable, error))
        return FALSE;
    if (!device) {
        const guint64 pixels =
            sg_device_weigh(settings, has_linear_precision(drawable), sg_rect_area(rect));

        device = sg_device_new(settings, pixels, error);
        if (!device)
            return FALSE;
        keep_device(device);
    }
    sg_apply_start_gegl();
    GimpDrawable *target = settings->new_layer ? sg_new_layer_prepare(drawable, error) : drawable;
    if (!target)
        return FALSE;
    if (!sg_apply_render(target, rect, settings, device, &report->noise, error) ||
        !sg_device_get_status(device, &report->device, error)) {
        if (target != drawable)
            gimp_item_delete(GIMP_ITEM(target));
        return FALSE;
    }
    /* GIMP waits until the plug-in has ended, so the card is given back while GIMP is busy. */
    GThread *closer = g_thread_try_new("stillgrain-close", free_device, gimp_get_plug_in(), NULL);
    const gboolean is_done = commit(target, drawable, rect, error);

    gimp_displays_flush();
    report->seconds = (double)(g_get_monotonic_time() - start_us) / G_USEC_PER_SEC;
    g_clear_pointer(&closer, g_thread_join);
    if (!is_done)
        return FALSE;
    if (report->device.warn)
        gimp_message(report->device.note);
    return TRUE;
}

/* The filter holds the noise as text, since a file may go. What is measured on the layer's own
 * pixels does not hold on top of other filters. */
static gboolean keep_editable(const SgTarget *target, SgSettings *settings,
                              const SgHandover *handover, Report *report, GError **error)
{
    g_auto(SgSource) source;
    SgProfile profile = handover->profile;
    g_autofree char *text = NULL;

    sg_apply_start_gegl();
    if (!sg_source_open(&source, gimp_drawable_get_buffer(target->drawable), error) ||
        (!handover->has_profile && !sg_profile_obtain(&profile, settings, &source.layer, error)))
        return FALSE;
    if (settings->profile_data && *settings->profile_data)
        text = g_strdup(settings->profile_data);
    else if (sg_settings_have_profile(settings))
        text = sg_profile_to_text(&profile);
    else if (settings->sigma == 0 && sg_editable_is_lowest(target->drawable, target->filter))
        text = sg_own_noise_to_text(&profile, SG_NOISE_OF_LAYER, &source.layer);
    sg_text_set(&settings->profile_data, text);
    if (!sg_editable_apply(target->drawable, target->filter, settings, error))
        return FALSE;
    gimp_displays_flush();
    report->noise = sg_noise_figures_of(&profile);
    return TRUE;
}

static gboolean ask_user(GimpProcedure *procedure, GimpProcedureConfig *config,
                         const SgTarget *target, SgHandover *handover, GError **error)
{
    g_object_set(gegl_config(), "tile-cache-size", DIALOG_TILE_CACHE_BYTES, NULL);
    gboolean is_confirmed = sg_dialog_run(procedure, config, target, handover, error);
    keep_device(handover->device);
    return is_confirmed;
}

/* A filter that is there keeps its own selection. FALSE if the selection misses the drawable. */
static gboolean find_bounds(SgTarget *target)
{
    target->bounds = (SgRect){0, 0, gimp_drawable_get_width(target->drawable),
                              gimp_drawable_get_height(target->drawable)};
    return target->filter || sg_apply_get_rect(target->drawable, &target->bounds);
}

static gboolean filter(GimpProcedure *procedure, GimpRunMode run_mode, GimpDrawable *drawable,
                       GimpProcedureConfig *config, Report *report, GError **error)
{
    g_auto(SgSettings) settings;
    SgHandover handover = {0};
    SgTarget target = {.drawable = drawable};

    sg_settings_init(&settings);
    /* A script gets just what it asks for. */
    if (run_mode != GIMP_RUN_NONINTERACTIVE) {
        sg_apply_start_gegl();
        target.filter = sg_editable_find(drawable);
        /* Repeat asks before it replaces a filter's settings for good. */
        if (target.filter && !sg_editable_can_undo(drawable, target.filter))
            run_mode = GIMP_RUN_INTERACTIVE;
        sg_remembered_adapt(config, &target, run_mode);
    }
    if (run_mode == GIMP_RUN_INTERACTIVE && find_bounds(&target) &&
        !ask_user(procedure, config, &target, &handover, error))
        return FALSE;

    /* Only now, since the filter and the selection can change while the dialog is open. As with
     * GIMP's own filters a miss is no error, so a script can go through every layer. */
    const gboolean is_editing = target.filter != NULL;
    if (is_editing)
        target.filter = sg_editable_find(drawable);
    if (!find_bounds(&target)) {
        if (run_mode != GIMP_RUN_NONINTERACTIVE)
            gimp_message(_("The selection misses the layer, so nothing was denoised. "
                           "Select > None denoises all of it."));
        return TRUE;
    }
    if (is_editing)
        g_object_set(config, "new-layer", FALSE, "keep-editable", TRUE, NULL);
    if (!sg_arguments_read(config, &settings, SG_IN_FILTER, error))
        return FALSE;
    if (settings.keep_editable && settings.new_layer) {
        g_set_error_literal(error, SG_ERROR, SG_ERROR_SETTING,
                            _("Both keep-editable and new-layer are set. Choose one of them."));
        return FALSE;
    }
    if (settings.keep_editable)
        return keep_editable(&target, &settings, &handover, report, error);
    if (handover.has_profile && settings.sigma == 0) {
        g_free(settings.profile_data);
        settings.profile_data = sg_profile_to_text(&handover.profile);
    }
    return denoise(drawable, target.bounds, &settings, handover.device, report, error);
}

static GimpValueArray *run(GimpProcedure *procedure, GimpRunMode run_mode,
                           G_GNUC_UNUSED GimpImage *image, GimpDrawable **drawables,
                           GimpProcedureConfig *config, G_GNUC_UNUSED gpointer user_data)
{
    g_autoptr(GError) error = NULL;
    Report report = {0};
    GimpDrawable *drawable = sg_target_pick(drawables, &error);

    if (drawable && filter(procedure, run_mode, drawable, config, &report, &error)) {
        sg_remembered_drop_filter_noise(config);
        return report_to_values(&report, procedure);
    }
    if (g_error_matches(error, SG_ERROR, SG_ERROR_CANCELLED))
        return gimp_procedure_new_return_values(procedure, GIMP_PDB_CANCEL, NULL);
    return gimp_procedure_new_return_values(procedure, GIMP_PDB_EXECUTION_ERROR,
                                            g_steal_pointer(&error));
}

GimpProcedure *sg_filter_new(GimpPlugIn *plug_in)
{
    GimpProcedure *procedure = gimp_image_procedure_new(plug_in, SG_FILTER_NAME,
                                                        GIMP_PDB_PROC_TYPE_PLUGIN, run, NULL, NULL);

    /* Always in the menu: a message that says what to do helps more than a greyed-out entry. */
    gimp_procedure_set_image_types(procedure, "*");
    gimp_procedure_set_sensitivity_mask(procedure, GIMP_PROCEDURE_SENSITIVE_DRAWABLE |
                                                       GIMP_PROCEDURE_SENSITIVE_DRAWABLES);
    gimp_procedure_set_menu_label(procedure, _("S_tillgrain Denoise..."));
    gimp_procedure_add_menu_path(procedure, "<Image>/Filters/Enhance");
    gimp_procedure_set_documentation(
        procedure, _("Measure the noise of a photo and remove it"),
        "Denoises one RGB or gray layer, mask or channel at its own precision, inside the "
        "selection. Runs on a graphics card where there is one, and otherwise on the CPU.",
        SG_FILTER_NAME);
    gimp_procedure_set_attribution(procedure, "The Stillgrain project", "GPL-3.0-or-later", "2026");
    sg_arguments_declare(procedure, SG_IN_FILTER);
    report_declare(procedure);
    return procedure;
}
