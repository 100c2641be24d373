/* Noise profiles as versioned key files. docs/settings.md describes the format. */
#pragma once

#include "engine/noise/profile.h"
#include "engine/settings/settings.h"

char *sg_profile_to_text(const SgProfile *profile);
gboolean sg_profile_from_text(SgProfile *profile, const char *text, GError **error);
gboolean sg_profile_load(SgProfile *profile, const char *path, GError **error);

/* For settings that have a profile: `profile-data`, or else the file `profile`. */
gboolean sg_profile_from_settings(SgProfile *profile, const SgSettings *settings, GError **error);

/* Its error is a clause, as in engine/files/key-file.h. */
gboolean sg_profile_from_key_file(SgProfile *profile, GKeyFile *file, GError **error);
