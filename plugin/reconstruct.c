#include "plugin/reconstruct.h"

#include "base/allocate.h"
#include "base/error.h"
#include "base/i18n.h"
#include "gimp/apply.h"
#include "gimp/arguments.h"
#include "gimp/names.h"
#include "gimp/pixels.h"
#include "ui/ct/dialog.h"

#define POLL_US 20000

typedef struct {
    SgSettings settings;
    SgSource source;
    float *slice;
    SgSliceFacts facts;
    SgDeviceStatus device;
} Call;

static void call_clear(Call *call)
{
    sg_settings_clear(&call->settings);
    sg_source_clear(&call->source);
    g_free(call->slice);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Call, call_clear)

/* With the default settings, since a dialog can still mend the others. */
static gboolean open_sinogram(Call *call, GimpDrawable **drawables, GError **error)
{
    if (gimp_core_object_array_get_length((GObject **)drawables) != 1) {
        g_set_error_literal(error, SG_ERROR, SG_ERROR_LAYER,
                            _("Select the one layer that holds the sinogram."));
        return FALSE;
    }

    const SgLayer outline = {gimp_drawable_get_width(drawables[0]),
                             gimp_drawable_get_height(drawables[0]),
                             .format.colors = gimp_drawable_is_gray(drawables[0]) ? 1 : 3};
    sg_apply_start_gegl();
    if (!sg_sinogram_check(&outline, &call->settings, error) ||
        !sg_source_open(&call->source, gimp_drawable_get_buffer(drawables[0]), error))
        return FALSE;
    call->slice = sg_allocate(sizeof(float) * outline.width * outline.width, error);
    return call->slice != NULL;
}

/* Never cancels: GIMP's Cancel button ends the process, and there is no image yet. */
static gboolean show_progress(double fraction, G_GNUC_UNUSED gpointer user_data)
{
    gimp_progress_update(fraction);
    return TRUE;
}

static gboolean reconstruct(Call *call, GimpProcedureConfig *config, GError **error)
{
    const SgLayer *sinogram = &call->source.layer;
    const SgSliceJob job = {&call->settings, sinogram, call->slice, .progress = show_progress};

    if (!sg_arguments_read(config, &call->settings, SG_IN_RECONSTRUCT, error))
        return FALSE;

    g_autoptr(SgDevice) device =
        sg_device_new(&call->settings,
                      sg_sinogram_weigh(sinogram->width, sinogram->height, &call->settings), error);
    gimp_progress_init(_("Reconstructing the slice"));
    return device && sg_reconstruct(device, &job, &call->facts, error) &&
           sg_device_get_status(device, &call->device, error);
}

/* The preview's slice is the result, so OK only waits for it. */
static gboolean await(Call *call, SgSliceWorker *worker, GError **error)
{
    sg_slice_worker_want(worker, &call->settings);
    gimp_progress_init(_("Reconstructing the slice"));
    for (;; g_usleep(POLL_US)) {
        g_auto(SgSliceState) state = sg_slice_worker_get_state(worker);

        if (state.error) {
            g_propagate_error(error, g_steal_pointer(&state.error));
            return FALSE;
        }
        call->facts = state.facts;
        call->device = state.device;
        if (state.has_ended)
            return TRUE;
        gimp_progress_update(state.fraction);
    }
}

/* The worker gets a copy of the pixels, since a drawable belongs to one thread. */
static gboolean ask_user(Call *call, GimpProcedure *procedure, GimpProcedureConfig *config,
                         GError **error)
{
    const SgLayer *layer = &call->source.layer;
    const gsize row_bytes = layer->width * sg_pixel_bytes(layer->format);
    g_autofree void *pixels = sg_allocate(row_bytes * layer->height, error);
    SgMemoryLayer copy;

    if (!pixels)
        return FALSE;
    layer->read((SgRect){0, 0, layer->width, layer->height}, pixels, row_bytes, layer->user_data);
    sg_memory_layer_init(&copy, layer->width, layer->height, layer->format, pixels, NULL);

    g_autoptr(SgSliceWorker) worker = sg_slice_worker_new(&copy.layer, call->slice, error);
    if (!worker)
        return FALSE;
    if (sg_slice_dialog_run(procedure, config, worker))
        return sg_arguments_read(config, &call->settings, SG_IN_RECONSTRUCT, error) &&
               await(call, worker, error);
    g_set_error_literal(error, SG_ERROR, SG_ERROR_CANCELLED, _("Denoising was canceled."));
    return FALSE;
}

static GimpImage *image_new(const float *slice, int side)
{
    GimpImage *image =
        gimp_image_new_with_precision(side, side, GIMP_GRAY, GIMP_PRECISION_FLOAT_LINEAR);
    GimpLayer *layer =
        gimp_layer_new(image, _("Slice"), side, side, GIMP_GRAY_IMAGE, 100, GIMP_LAYER_MODE_NORMAL);

    gimp_image_undo_disable(image);
    gimp_image_insert_layer(image, layer, NULL, 0);

    GeglBuffer *buffer = gimp_drawable_get_buffer(GIMP_DRAWABLE(layer));
    sg_pixels_write((SgRect){0, 0, side, side}, slice, side * sizeof *slice, buffer);
    g_object_unref(buffer);
    gimp_image_undo_enable(image);
    return image;
}

static GimpValueArray *run(GimpProcedure *procedure, GimpRunMode run_mode,
                           G_GNUC_UNUSED GimpImage *source, GimpDrawable **drawables,
                           GimpProcedureConfig *config, G_GNUC_UNUSED gpointer user_data)
{
    g_autoptr(GError) error = NULL;
    g_auto(Call) call = {0};

    sg_settings_init(&call.settings);
    if (!open_sinogram(&call, drawables, &error) ||
        !(run_mode == GIMP_RUN_INTERACTIVE ? ask_user(&call, procedure, config, &error)
                                           : reconstruct(&call, config, &error))) {
        if (g_error_matches(error, SG_ERROR, SG_ERROR_CANCELLED))
            return gimp_procedure_new_return_values(procedure, GIMP_PDB_CANCEL, NULL);
        return gimp_procedure_new_return_values(procedure, GIMP_PDB_EXECUTION_ERROR,
                                                g_steal_pointer(&error));
    }

    GimpImage *image = image_new(call.slice, call.source.layer.width);
    GimpValueArray *values = gimp_procedure_new_return_values(procedure, GIMP_PDB_SUCCESS, NULL);
    if (run_mode != GIMP_RUN_NONINTERACTIVE)
        gimp_display_new(image);
    if (call.device.warn)
        gimp_message(call.device.note);
    GIMP_VALUES_SET_IMAGE(values, 1, image);
    GIMP_VALUES_SET_DOUBLE(values, 2, call.facts.center);
    GIMP_VALUES_SET_INT(values, 3, call.facts.iterations);
    GIMP_VALUES_SET_STRING(values, 4, call.device.name);
    return values;
}

GimpProcedure *sg_reconstruct_procedure_new(GimpPlugIn *plug_in)
{
    GimpProcedure *procedure = gimp_image_procedure_new(plug_in, SG_RECONSTRUCT_NAME,
                                                        GIMP_PDB_PROC_TYPE_PLUGIN, run, NULL, NULL);

    gimp_procedure_set_image_types(procedure, "*");
    gimp_procedure_set_sensitivity_mask(procedure, GIMP_PROCEDURE_SENSITIVE_DRAWABLE |
                                                       GIMP_PROCEDURE_SENSITIVE_DRAWABLES);
    gimp_procedure_set_menu_label(procedure, _("Stillgrain Re_construct Slice..."));
    gimp_procedure_add_menu_path(procedure, "<Image>/Filters/Enhance");
    gimp_procedure_set_documentation(
        procedure, _("Turn a CT sinogram into its slice"),
        "Takes a gray layer with one row for each angle of a scan with parallel rays. Returns a "
        "new "
        "image in floating point, which holds attenuation per pixel. It is not for diagnosis.",
        SG_RECONSTRUCT_NAME);
    gimp_procedure_set_attribution(procedure, "The Stillgrain project", "GPL-3.0-or-later", "2026");
    sg_arguments_declare(procedure, SG_IN_RECONSTRUCT);

    /* Their names and order are public: append only. */
    gimp_procedure_add_image_return_value(procedure, "slice", "Slice", "The new image", FALSE,
                                          G_PARAM_READWRITE);
    gimp_procedure_add_double_return_value(procedure, "used-center", "Axis",
                                           "The column of the axis, as found or given", 0,
                                           SG_MAX_SINOGRAM_PX, 0, G_PARAM_READWRITE);
    gimp_procedure_add_int_return_value(procedure, "used-iterations", "Iterations",
                                        "How many were run", 0, G_MAXINT, 0, G_PARAM_READWRITE);
    gimp_procedure_add_string_return_value(procedure, "device-name", "Device", "What did the work",
                                           "", G_PARAM_READWRITE);
    return procedure;
}
