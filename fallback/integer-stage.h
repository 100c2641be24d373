/* The versions of SG_STAGE_INTEGERS, which fallback/integer/ provides. There are two families.
 * Those on words widen the bytes to 16 bits, which leaves room for Winograd's transform. Those on
 * bytes take the plain sum. */
#pragma once

#include "fallback/cpu-stages.h"

/* They compute a band of the domain at a time. */
#define SG_BAND_WIDTH 96
#define SG_BAND_HEIGHT 4
#define SG_CHAINED_CHANNELS 128

/* sg_winograd_squares, with the `integers` of each family. */
extern const SgNetworkFormat sg_word_format, sg_byte_format, sg_amx_format;

/* A part may have any height. For a 3x3 it is at most a band wide. They run only in a chain. */
SgStageFunc sg_integers_sse2, sg_integers_avx2, sg_integers_avx_vnni, sg_integers_avx512_vnni;
SgStageFunc sg_integers_amx, sg_integers_neon_dot; /* on bytes */
