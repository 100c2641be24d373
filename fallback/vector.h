/* The vector stages are written once, and compiled for each instruction set with SG_ISA naming it.
 * They work on whole vectors in scratch memory and have no scalar tails, so that an element's bits
 * do not depend on where it lies in a part. */
#pragma once

#include "fallback/cpu-stages.h"

#include <string.h>

#if defined(__AVX512F__)
#define SG_LANES 16
#elif defined(__AVX2__)
#define SG_LANES 8
#else
#define SG_LANES 4
#endif
#define SG_MAX_LANES 16
#define SG_PADDED(count) (((count) + SG_MAX_LANES - 1) / SG_MAX_LANES * SG_MAX_LANES)

#define SG_VECTOR(name) G_PASTE(G_PASTE(sg_##name, _), SG_ISA)

SgStageFunc SG_VECTOR(unpack), SG_VECTOR(pack), SG_VECTOR(shrink), SG_VECTOR(grow), SG_VECTOR(fade),
    SG_VECTOR(spare), SG_VECTOR(noise_map), SG_VECTOR(clear), SG_VECTOR(match), SG_VECTOR(filter),
    SG_VECTOR(resolve), SG_VECTOR(nlm), SG_VECTOR(nlm_rim), SG_VECTOR(enter), SG_VECTOR(convolve),
    SG_VECTOR(leave);
SgStageFunc SG_VECTOR(ramp), SG_VECTOR(sweep);
SgStageFunc SG_VECTOR(warp), SG_VECTOR(weigh), SG_VECTOR(blend);

typedef float SgFloats __attribute__((vector_size(4 * SG_LANES)));
typedef int32_t SgInts __attribute__((vector_size(4 * SG_LANES)));

SG_INLINE SgFloats sg_load(const float *from)
{
    SgFloats value;
    memcpy(&value, from, sizeof value);
    return value;
}

SG_INLINE void sg_store(float *to, SgFloats value)
{
    memcpy(to, &value, sizeof value);
}

SG_INLINE SgFloats sg_splat(float value)
{
    return value - (SgFloats){0};
}

/* C has no minimum of vectors, and gcc does not always see one in a loop over the lanes. */
#if defined(__AVX512F__)
#include <immintrin.h>
#define sg_lesser(a, b) ((SgInts)_mm512_min_epi32((__m512i)(a), (__m512i)(b)))
#define sg_greater(a, b) ((SgInts)_mm512_max_epi32((__m512i)(a), (__m512i)(b)))
#elif defined(__AVX2__)
#include <immintrin.h>
#define sg_lesser(a, b) ((SgInts)_mm256_min_epi32((__m256i)(a), (__m256i)(b)))
#define sg_greater(a, b) ((SgInts)_mm256_max_epi32((__m256i)(a), (__m256i)(b)))
#elif defined(__ARM_NEON)
#include <arm_neon.h>
#define sg_lesser(a, b) ((SgInts)vminq_s32((int32x4_t)(a), (int32x4_t)(b)))
#define sg_greater(a, b) ((SgInts)vmaxq_s32((int32x4_t)(a), (int32x4_t)(b)))
#else
SG_INLINE SgInts sg_lesser(SgInts a, SgInts b)
{
    return b ^ ((a ^ b) & (a < b));
}

SG_INLINE SgInts sg_greater(SgInts a, SgInts b)
{
    return a ^ ((a ^ b) & (a < b));
}
#endif

/* Copies `rect` of one channel, mirrored where it lies outside the planes. Rows are filled to whole
 * vectors with more of the same. */
static inline void sg_copy_window(uint8_t *memory, const SgPlanes *planes, int channel, SgRect rect,
                                  float *window, gsize stride_floats)
{
    SgRect bounds = planes->rect;
    int width = SG_PADDED(rect.width);
    int start = CLAMP(bounds.x - rect.x, 0, width);
    int end = CLAMP(sg_rect_right(bounds) - rect.x, start, width);

    for (int y = rect.y; y < sg_rect_bottom(rect); y++, window += stride_floats) {
        const float *row =
            sg_at(memory, planes, channel, bounds.x, sg_mirror(y, bounds.y, bounds.height));
        int shift = rect.x - bounds.x;

        for (int x = 0; x < start; x++)
            window[x] = row[sg_mirror(x + shift, 0, bounds.width)];
        if (end > start)
            memcpy(window + start, row + start + shift, (end - start) * sizeof *row);
        for (int x = end; x < width; x++)
            window[x] = row[sg_mirror(x + shift, 0, bounds.width)];
    }
}
