/* All that a front end may use of the engine. Obtain a noise profile with sg_profile_obtain(), make
 * a device with sg_device_new(), and hand both to sg_denoise(). */
#pragma once

#include "engine/ct/reconstruct.h"
#include "engine/files/preset.h"
#include "engine/files/profile-file.h"
#include "engine/noise/profile.h"
#include "engine/run/changes.h"
#include "engine/run/device.h"
#include "engine/run/measure.h"
#include "engine/run/memory-layer.h"
#include "engine/run/pipeline.h"
#include "engine/settings/settings.h"
#include "engine/settings/strength.h"
#include "engine/stack/stack.h"
