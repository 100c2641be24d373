#include "gimp/remembered.h"

#include "gimp/arguments.h"
#include "gimp/editable.h"
#include "gimp/new-layer.h"
#include "gimp/own-noise.h"
#include "gimp/pixels.h"

#define BORROWED_NOISE "stillgrain-borrowed-noise"

static void start_from_filter(GimpProcedureConfig *config, GimpDrawableFilter *filter)
{
    g_auto(SgSettings) settings;
    g_autofree char *remembered = NULL;

    sg_settings_init(&settings);
    sg_editable_read(filter, &settings);
    g_object_get(config, "profile-data", &remembered, NULL);
    if (g_strcmp0(settings.profile_data, remembered) != 0)
        g_object_set_data_full(G_OBJECT(config), BORROWED_NOISE, g_strdup(settings.profile_data),
                               g_free);
    sg_arguments_write(config, &settings, SG_IN_PRESET);
}

void sg_remembered_adapt(GimpProcedureConfig *config, const SgTarget *target, GimpRunMode run_mode)
{
    const gboolean is_from_filter = target->filter && run_mode == GIMP_RUN_INTERACTIVE;
    g_autofree char *text = NULL;
    g_auto(SgSource) source = {0};

    if (is_from_filter)
        start_from_filter(config, target->filter);
    if (sg_new_layer_get_objection(target->drawable))
        g_object_set(config, "new-layer", FALSE, NULL);
    g_object_get(config, "profile-data", &text, NULL);

    const SgNoiseOrigin origin = sg_own_noise_get_origin(text);
    if (origin == SG_NOISE_OF_SERIES ||
        !sg_source_open(&source, gimp_drawable_get_buffer(target->drawable), NULL))
        return;
    /* For a filter, by the rule that the operation follows. */
    if (is_from_filter
            ? !sg_own_noise_fits(text, &source.layer)
            : origin == SG_NOISE_OF_LAYER || !sg_own_noise_fits_exactly(text, &source.layer))
        g_object_set(config, "profile-data", "", NULL);
}

void sg_remembered_drop_filter_noise(GimpProcedureConfig *config)
{
    g_autofree char *text = NULL;

    g_object_get(config, "profile-data", &text, NULL);
    if (g_strcmp0(text, g_object_get_data(G_OBJECT(config), BORROWED_NOISE)) == 0)
        g_object_set(config, "profile-data", "", NULL);
}

/* libgimp's own function for this is private. */
gboolean sg_remembered_read_saved(GimpProcedureConfig *config, SgSettings *settings)
{
    g_autofree char *name = g_strconcat(G_OBJECT_TYPE_NAME(config), ".default", NULL);
    g_autoptr(GFile) file = gimp_directory_file("plug-in-settings", name, NULL);
    g_autoptr(GObject) saved = gimp_config_duplicate(GIMP_CONFIG(config));

    gimp_config_reset(GIMP_CONFIG(saved));
    return gimp_config_deserialize_file(GIMP_CONFIG(saved), file, NULL, NULL) &&
           sg_arguments_read(GIMP_PROCEDURE_CONFIG(saved), settings, SG_IN_PRESET, NULL);
}
