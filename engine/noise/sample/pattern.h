/* Tells a regular pattern from the noise on it. The pattern fills few frequencies, and noise all.
 */
#pragma once

#include "engine/noise/sample/sample.h"

/* Deviations of the luma, for which grey is three equal colours. */
typedef struct {
    float floor; /* between the pattern's frequencies: the noise, and what the picture adds */
    float total; /* with the pattern */
} SgPattern;

/* Both are G_MAXFLOAT if the layer is too small to tell. */
SgPattern sg_measure_pattern(const SgSample *sample);
