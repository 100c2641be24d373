/* The presets that the dialog offers, and what choosing one does to the settings. */
#pragma once

#include "engine/engine.h"

#include <libgimp/gimp.h>

typedef struct {
    char *name;        /* NULL for what GIMP's "Save Settings" button has stored */
    const char *label; /* translated, like `help` */
    const char *help;  /* NULL for the user's own presets, which alone can be deleted */
    SgSettings settings;
    gboolean is_readable;
} SgListedPreset;

/* An array of those, in the order to show them. */
GArray *sg_preset_list_new(GimpProcedureConfig *config);

/* Reads its file afresh, since that may have been mended meanwhile. */
gboolean sg_listed_preset_reload(SgListedPreset *preset, GError **error);

/* These two take NULL for none. */
gboolean sg_listed_preset_gives_noise(const SgListedPreset *preset);
gboolean sg_listed_preset_is_in_effect(const SgListedPreset *preset, const SgSettings *settings);

/* What choosing the preset makes of `settings`. With `keeps_noise`, an area that was measured, or a
 * level, outlasts a preset that says nothing of the noise. */
void sg_listed_preset_merge(SgSettings *merged, const SgListedPreset *preset,
                            const SgSettings *settings, gboolean keeps_noise);
