/* Which noise the operation assumes, and in which pixel format it therefore works. */
#pragma once

#include "engine/engine.h"

#include <babl/babl.h>

typedef struct {
    const Babl *format;
    SgFormat description; /* of `format` */
    gboolean is_known;    /* otherwise the layer is still to be measured */
    gboolean is_stored;   /* that then only localizes the profile */
    gboolean is_measured;
    SgProfile profile;
} SgNoise;

/* `sigma` wins over a profile, since GIMP's dialog shows only the former. A profile that cannot be
 * used is reported, and left to be measured. `source` is the input's format. `origin` is that of
 * the layer or file which it stems from, and gives the encoding: other filters hand on linear
 * light. Both may be NULL. */
void sg_noise_choose(SgNoise *noise, const SgSettings *settings, const Babl *source,
                     const Babl *origin);

/* Measures the layer unless the profile is known. What was stored for another picture is dropped.
 */
gboolean sg_noise_complete(SgNoise *noise, const SgSettings *settings, const SgLayer *layer,
                           GError **error);
