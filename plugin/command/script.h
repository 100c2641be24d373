/* Denoising one file through the plug-in, by Script-Fu. */
#pragma once

#include "engine/settings.h"

/* Replaces `output` in one step, or leaves it as it was. Its extension chooses the format.
 * Returns a few lines for the user: the device, the noise and the time. */
char *sg_script_denoise_file(const char *input, const char *output, const SgSettings *settings,
                             GError **error);
