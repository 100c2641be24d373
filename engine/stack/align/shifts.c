#include "engine/stack/align/search.h"

#include <math.h>

#define RADIUS 3 /* of the surroundings that detail stands out from */
#define LONGEST_SHIFT_PX 32
#define CLEAR_CORRELATION 0.3F
#define LEAST_DEVIATIONS 4.5F /* by which a lesser one must stand out from all */

/* Detail, divided by the contrast around it, so that a place counts by its area and one bright
 * subject does not decide. */
static SgImage find_detail(SgImage image, SgArena *arena)
{
    const gsize area = sg_image_area(image);
    const SgImage detail = sg_image_new(arena, image.width, image.height);
    float(*sums)[2] = sg_arena_take(arena, area * sizeof *sums);
    float *powers = SG_ARENA_NEW(arena, float, area);

    for (gsize i = 0; i < area; i++) {
        sums[i][0] = isnan(image.values[i]) ? 0 : image.values[i];
        sums[i][1] = !isnan(image.values[i]);
    }
    sg_sum_boxes(sums[0], image.width, image.height, 2, RADIUS, RADIUS, arena);
    for (gsize i = 0; i < area; i++) {
        detail.values[i] = isnan(image.values[i]) ? 0 : image.values[i] - sums[i][0] / sums[i][1];
        sums[i][0] = detail.values[i] * detail.values[i];
        sums[i][1] = 1;
    }
    sg_sum_boxes(sums[0], image.width, image.height, 2, RADIUS, RADIUS, arena);
    for (gsize i = 0; i < area; i++)
        powers[i] = sums[i][0] = MAX(sums[i][0], 0) / sums[i][1];

    const float floor = sg_quantile(powers, area, 0.5F) + 1e-12F;
    for (gsize i = 0; i < area; i++)
        detail.values[i] /= sqrtf(sums[i][0] + floor);
    return detail;
}

/* A sum, and no mean: of a pattern's many matches, the nearest has the most overlap. */
static float correlate(SgImage a, SgImage b, int dx, int dy)
{
    typedef float Lanes __attribute__((vector_size(16), aligned(4), may_alias));
    const int left = MAX(-dx, 0), right = MIN(a.width, a.width - dx);
    Lanes sums = {0};

    for (int y = MAX(-dy, 0); y < MIN(a.height, a.height - dy); y++) {
        const float *first = sg_image_row(a, y), *second = sg_image_row(b, y + dy);
        Lanes row = {0};

        for (int x = left; x + 4 <= right; x += 4)
            row += *(const Lanes *)&first[x] * *(const Lanes *)&second[x + dx];
        sums += row;
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

gboolean sg_search_shift(SgImage reference, SgImage frame, SgGauge gauge, SgArena *arena,
                         SgHomography *guess)
{
    const int across = MIN(reference.width / 3, LONGEST_SHIFT_PX);
    const int down = MIN(reference.height / 3, LONGEST_SHIFT_PX);
    guint8 *mark = arena->next;
    const SgImage a = find_detail(reference, arena), b = find_detail(frame, arena);
    SgSpot shift = {0, 0};
    float best = 0, squares = 0;

    for (int dy = -down; dy <= down; dy++) {
        for (int dx = -across; dx <= across; dx++) {
            const float sum = correlate(a, b, dx, dy);

            squares += sum * sum;
            if (sum > best) {
                best = sum;
                shift = (SgSpot){dx, dy};
            }
        }
    }
    arena->next = mark;

    const float chance =
        LEAST_DEVIATIONS * sqrtf(squares / (float)((2 * across + 1) * (2 * down + 1)));
    const float whole = sqrtf(correlate(a, a, 0, 0) * correlate(b, b, 0, 0));
    if (best <= MIN(chance, CLEAR_CORRELATION * whole))
        return FALSE;
    *guess = sg_homography_rigid(gauge, 0, shift);
    return TRUE;
}
