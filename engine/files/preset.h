/* Named sets of settings: the built-in ones, and the user's own as versioned key files. A preset
 * holds the settings of SG_IN_PRESET. docs/settings.md describes the format. */
#pragma once

#include "engine/settings/settings.h"

typedef struct {
    const char *name;  /* public, and the same in every language. NULL ends the list */
    const char *label; /* untranslated, like `help` */
    const char *help;
    const char *values; /* lines of a preset file */
} SgBuiltInPreset;

extern const SgBuiltInPreset sg_built_in_presets[];

/* The names of the user's presets, sorted for people. */
GStrv sg_preset_list_own(void);

/* Overwrites those values of the initialised `settings`. `name` is that of a preset, or the
 * path of a file that ends in ".preset". On failure `settings` is unchanged; for an unknown name,
 * the message lists the known ones. */
gboolean sg_preset_load(SgSettings *settings, const char *name, GError **error);

/* Replaces a preset of that name. A noise profile is stored inside it, even one from a file. */
gboolean sg_preset_save(const SgSettings *settings, const char *name, GError **error);
gboolean sg_preset_delete(const char *name, GError **error);
