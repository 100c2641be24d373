/* The noise profile: for each opponent channel, level against brightness and spatial spectrum. */
#pragma once

#include "base/layer.h"
#include "engine/noise/gains.h"

#define SG_SPECTRUM_POINTS 7
#define SG_MIN_DEVIATION 1e-9F /* below this, a channel counts as free of noise */

/* In cycles per pixel, rising. Between them, a spectrum is linear in log-log. */
extern const float sg_spectrum_frequencies[SG_SPECTRUM_POINTS];

#define SG_CODE_SIZE 32

/* What the adaptive network's own estimator found. Another model can use only the levels. */
typedef struct {
    char model_id[32]; /* empty for none */
    SgLevels levels;   /* luma and chroma */
    float code[SG_CODE_SIZE];
} SgNetworkNoise;

typedef struct {
    int colors;         /* 1 or 3 */
    gboolean is_linear; /* the encoding that it was measured in */
    SgLevels levels;
    /* Amplitude relative to white noise of the same deviation. */
    float spectrum[SG_MAX_COLORS][SG_SPECTRUM_POINTS];
    float typical_deviation[SG_MAX_COLORS]; /* over the whole layer; white is 1 */
    SgNetworkNoise network;

    /* The rest belongs to one picture. It is measured on each, and no file holds it. */
    SgGains gains;                     /* on both sets of levels */
    float color_shares[SG_MAX_COLORS]; /* as in quiet-color.h */
    gboolean lacks_even_area;          /* so the levels were inferred, and may be less exact */
} SgProfile;

/* White noise of `sigma`, where white is 255. */
void sg_profile_init_white(SgProfile *profile, SgFormat format, double sigma);

/* Moves a channel's overall strength from its spectrum into its levels, and updates its typical
 * deviation. */
void sg_profile_normalize(SgProfile *profile, int channel);

/* How many times as much luminance noise it has as the other, over the other's brightnesses. */
float sg_profile_ratio(const SgProfile *profile, const SgProfile *other);

/* Gives a stored profile what belongs to one picture, from `measured`, which is that picture's own.
 * The stored levels still say how much noise there is; the gains only say how places differ. */
void sg_profile_localize(SgProfile *profile, const SgProfile *measured);

/* Fails if the profile was measured on another kind of layer. */
gboolean sg_profile_check_format(const SgProfile *profile, SgFormat format, GError **error);

/* The typical deviation on the scale of `sigma`, where white is 255. Grey has no colour noise. */
double sg_profile_luminance_noise(const SgProfile *profile);
double sg_profile_color_noise(const SgProfile *profile);

/* The width of a speck of luminance noise at half its height: 1 for white noise. */
double sg_profile_grain_px(const SgProfile *profile);
