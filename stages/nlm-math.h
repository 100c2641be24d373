/* What every version of NLM's stage must agree on. Both gcc and nvcc compile this header.
 *
 * Patches are compared on every second pixel, as in Coupé et al. 2008: patch (i, j) has its centre
 * at (2i, 2j). A quad is 2x2 pixels. Those of quad (i, j) share the weights of the four patches at
 * its corners. Against a patch at every pixel, that is a quarter of the work. */
#pragma once

#include "stages/stages.h"

#include <math.h>

#define SG_NLM_MARGIN 2 /* the quads around a quad that its patches touch */

/* A weight's logarithm is linear in the distance. Computing the float's bits, not its value, gives
 * the power of two within 6%, which the result does not show. */
#define SG_NLM_HALVING_BITS 0x1p23F
#define SG_NLM_ONE_BITS (127 * SG_NLM_HALVING_BITS)
/* Keeps weighted pixels clear of denormals. */
#define SG_NLM_LEAST_BITS (67 * SG_NLM_HALVING_BITS)

/* A quad itself gets the weight of its best match, but at least this, so that one with no match
 * stays as it is. It is a guard, and was not fitted. */
#define SG_NLM_MIN_OWN_WEIGHT 0.04F

/* The pixels that these quads read. */
SG_INLINE SgRect sg_nlm_window(SgRect quads, int radius)
{
    return sg_rect_grow(sg_rect_multiply(sg_rect_grow(quads, SG_NLM_MARGIN), 2), radius);
}

/* What patch (i, j) takes from a weight's bits for each unit of its sum of squared differences. */
SG_INLINE float sg_nlm_slope(uint8_t *memory, const SgNlmArgs *args, int i, int j)
{
    float deviation =
        sg_read(memory, &args->noise_map, 0, 2 * i / SG_NLM_MAP_STEP, 2 * j / SG_NLM_MAP_STEP);
    return SG_NLM_HALVING_BITS * args->sharpness / (deviation * deviation);
}

SG_INLINE SgNlmOffset sg_nlm_offset(uint8_t *memory, const SgNlmArgs *args, int dx, int dy)
{
    const SgNlmOffset *offsets = (const SgNlmOffset *)(memory + args->offsets);
    return offsets[sg_offset_index(dx, dy, SG_NLM_MAX_RADIUS + 1)];
}

SG_INLINE float sg_nlm_weight(float distance, float slope, SgNlmOffset offset)
{
    union {
        int32_t bits;
        float value;
    } weight = {
        (int32_t)fminf(fmaxf(offset.start - distance * slope, SG_NLM_LEAST_BITS), offset.most)};
    return weight.value;
}

SG_INLINE int sg_nlm_first_written(int channels)
{
    return channels > 1;
}

/* One quad's sums over its candidates. */
typedef struct {
    float values[SG_MAX_COLORS][4]; /* weighted, and times the channel's scale */
    float total, best;
} SgNlmSums;

/* `channels` is that of args->noisy, for the caller to make a constant. */
SG_INLINE void sg_nlm_store(uint8_t *memory, const SgNlmArgs *args, int channels,
                            const SgNlmSums *sums, int i, int j)
{
    const float own = sums->best > SG_NLM_MIN_OWN_WEIGHT ? sums->best : SG_NLM_MIN_OWN_WEIGHT;
    const float share = 1.0F / (float)(args->earlier_results + 1);
    const int first = 4 * sg_nlm_first_written(channels);
    float results[4 * SG_MAX_COLORS];

    for (int n = first; n < 4 * channels; n++) {
        const float scale = args->channel_scale[n / 4];
        const float gain = scale > 0 ? 1 / ((sums->total + own) * scale) : 0;
        float noisy = sg_read(memory, &args->noisy, n / 4, 2 * i + n % 2, 2 * j + n / 2 % 2);

        results[n] = noisy + gain * (sums->values[n / 4][n % 4] - sums->total * (noisy * scale));
    }
    for (int n = first; n < 4 * channels; n++) {
        const int x = 2 * i + n % 2, y = 2 * j + n / 2 % 2;
        if (!sg_rect_contains(args->output.rect, x, y))
            continue;
        float *mean = sg_at(memory, &args->output, n / 4, x, y);
        *mean = args->earlier_results ? *mean + share * (results[n] - *mean) : results[n];
    }
}

/* A patch that sticks out of the layer holds a mirror image, and matches little. So at the rim, a
 * square of pixels shares the weights of one patch that holds it and lies inside the layer. */
#define SG_NLM_PATCH_SIDE (2 * SG_NLM_PATCH_RADIUS + 1)
#define SG_NLM_RIM_SIDE SG_NLM_MAP_STEP
#define SG_NLM_RIM_SHARE 0.75F /* in the result; in flat areas, four patches do better than one */
#define SG_NLM_RIM_AREA (SG_NLM_RIM_SIDE * SG_NLM_RIM_SIDE)

SG_INLINE int sg_nlm_is_at_rim(const SgNlmRimArgs *args, SgRect squares)
{
    const SgRect pixels = sg_rect_multiply(squares, SG_NLM_RIM_SIDE);

    return sg_min(sg_min(pixels.x, args->width - sg_rect_right(pixels)),
                  sg_min(pixels.y, args->height - sg_rect_bottom(pixels))) < SG_NLM_PATCH_RADIUS;
}

SG_INLINE float sg_nlm_distance(uint8_t *memory, const SgNlmArgs *args, int left, int top, int dx,
                                int dy)
{
    float columns[SG_NLM_PATCH_SIDE] = {0}, distance = 0;

    for (int c = 0; c < args->noisy.channels; c++) {
        const float *own = sg_at(memory, &args->noisy, c, left, top);
        const float *other = sg_at(memory, &args->noisy, c, left + dx, top + dy);

        for (int y = 0; y < SG_NLM_PATCH_SIDE; y++) {
            for (int x = 0; x < SG_NLM_PATCH_SIDE; x++) {
                float difference = args->channel_scale[c] * (other[x] - own[x]);
                columns[x] += difference * difference;
            }
            own += args->noisy.stride;
            other += args->noisy.stride;
        }
    }
    for (int x = 0; x < SG_NLM_PATCH_SIDE; x++)
        distance += columns[x];
    return distance;
}

/* The patch of square (i, j). */
SG_INLINE SgRect sg_nlm_rim_patch(const SgNlmRimArgs *rim, int i, int j)
{
    const SgRect patch = {
        sg_min(sg_max(i * SG_NLM_RIM_SIDE - 1, 0), rim->width - SG_NLM_PATCH_SIDE),
        sg_min(sg_max(j * SG_NLM_RIM_SIDE - 1, 0), rim->height - SG_NLM_PATCH_SIDE),
        SG_NLM_PATCH_SIDE, SG_NLM_PATCH_SIDE};
    return patch;
}

/* The offsets that keep it inside the layer. */
SG_INLINE SgRect sg_nlm_rim_search(const SgNlmRimArgs *rim, SgRect patch)
{
    const int radius = rim->nlm.radius;

    return sg_rect_between(sg_max(-radius, -patch.x), sg_max(-radius, -patch.y),
                           sg_min(radius, rim->width - sg_rect_right(patch)) + 1,
                           sg_min(radius, rim->height - sg_rect_bottom(patch)) + 1);
}

/* From a pixel's weighted sum, and the sum and the largest of the weights. */
SG_INLINE void sg_nlm_rim_store(uint8_t *memory, const SgNlmArgs *args, int channel, int x, int y,
                                float sum, float total, float best)
{
    /* A quad adds up the weights of four patches. */
    const float own = best > SG_NLM_MIN_OWN_WEIGHT / 4 ? best : SG_NLM_MIN_OWN_WEIGHT / 4;
    const float gain = args->channel_scale[channel] > 0 ? 1 / (total + own) : 0;
    const float noisy = sg_get(memory, &args->noisy, channel, x, y);
    const float result = noisy + gain * (sum - total * noisy);
    float *mean = sg_at(memory, &args->output, channel, x, y);

    *mean += SG_NLM_RIM_SHARE * (result - *mean);
}

SG_INLINE void sg_nlm_rim_square(uint8_t *memory, const SgNlmRimArgs *rim, int i, int j)
{
    const SgRect place = {i, j, 1, 1};
    if (!sg_nlm_is_at_rim(rim, place))
        return;

    const SgNlmArgs *args = &rim->nlm;
    const SgRect square =
        sg_rect_intersect(sg_rect_multiply(place, SG_NLM_RIM_SIDE), args->output.rect);
    const SgRect patch = sg_nlm_rim_patch(rim, i, j), search = sg_nlm_rim_search(rim, patch);
    const int first = sg_nlm_first_written(args->noisy.channels);
    const float slope = sg_nlm_slope(memory, args, 2 * i, 2 * j);
    float sums[SG_MAX_COLORS][SG_NLM_RIM_AREA] = {{0}}, total = 0, best = 0;

    for (int dy = search.y; dy < sg_rect_bottom(search); dy++) {
        for (int dx = search.x; dx < sg_rect_right(search); dx++) {
            const float weight =
                sg_nlm_weight(sg_nlm_distance(memory, args, patch.x, patch.y, dx, dy), slope,
                              sg_nlm_offset(memory, args, dx, dy));
            total += weight;
            best = weight > best ? weight : best;
            for (int c = first; c < args->noisy.channels; c++) {
                for (int y = 0; y < square.height; y++) {
                    const float *row =
                        sg_at(memory, &args->noisy, c, square.x + dx, square.y + y + dy);
                    for (int x = 0; x < square.width; x++)
                        sums[c][y * SG_NLM_RIM_SIDE + x] += weight * row[x];
                }
            }
        }
    }
    for (int c = first; c < args->noisy.channels; c++) {
        for (int n = 0; n < square.width * square.height; n++) {
            const int x = n % square.width, y = n / square.width;
            sg_nlm_rim_store(memory, args, c, square.x + x, square.y + y,
                             sums[c][y * SG_NLM_RIM_SIDE + x], total, best);
        }
    }
}
