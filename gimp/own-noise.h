/* Noise that was measured on one picture must not follow the user to the next. GIMP hands settings
 * on without telling where from, so such a profile's text starts with a comment that identifies
 * its picture. A text without one, as from a preset or a script, serves any picture. */
#pragma once

#include "engine/engine.h"

typedef enum {
    SG_NOISE_OF_SERIES,
    SG_NOISE_OF_LAYER, /* measured all over one picture */
    SG_NOISE_OF_AREA,  /* in a marked area of it */
} SgNoiseOrigin;

/* For `profile-data`. `origin` is one of the last two. */
char *sg_own_noise_to_text(const SgProfile *profile, SgNoiseOrigin origin, const SgLayer *layer);

/* `text` may be NULL, here and below. */
SgNoiseOrigin sg_own_noise_get_origin(const char *text);

/* Whether the text serves this layer: it is for a series, or the layer is its picture as it was.
 * This reads only a few pixels. */
gboolean sg_own_noise_fits_exactly(const char *text, const SgLayer *layer);

/* The same, but the picture may since have been cropped, retouched or converted to another
 * encoding. This may read the whole layer. */
gboolean sg_own_noise_fits(const char *text, const SgLayer *layer);
