#include "engine/noise/leveling.h"

#include "base/quantile.h"
#include "engine/noise/flat.h"

#include <stdbool.h>

/* A gain is blurred over about this many cells, so beside a step it is wrong on both sides. */
#define BLUR_CELLS 2
#define MAX_SLOPE 1.4F /* the gain's ratio over that distance; a vignette's is lower */

/* Far below the loud parts of a picture, a faint noise is rounding and not the same noise. */
#define MAX_DEPTH 4
#define LOUD_QUANTILE 0.95F /* not the largest gain, which one cell can set */
#define MIN_SUBJECT_GAIN 0.75F

/* Far above the noise of most of a picture, it is likely another noise too. */
#define MAX_HEIGHT 2.5F

#define MIN_SHARE 0.03 /* of the blocks must remain, or a few would speak for all. Not fitted */

static float find_quantile(const SgGains *gains, float share)
{
    const int count = gains->columns * gains->rows;
    g_autofree float *values = g_memdup2(gains->values, count * sizeof(float));

    return sg_quantile(values, count, share);
}

static gboolean is_sure(const SgGains *gains, int column, int row, float least, float most)
{
    const SgRect around = sg_rect_intersect(sg_rect_grow((SgRect){column, row, 1, 1}, BLUR_CELLS),
                                            (SgRect){0, 0, gains->columns, gains->rows});
    const float gain = gains->values[row * gains->columns + column];

    for (int y = around.y; y < sg_rect_bottom(around); y++) {
        for (int x = around.x; x < sg_rect_right(around); x++) {
            if (gains->values[y * gains->columns + x] * MAX_SLOPE < gain)
                return FALSE;
        }
    }
    return gain >= least && gain <= most;
}

static int cell_of(const SgGains *gains, const SgBlock *block)
{
    return (int)block->y / gains->cell_px * gains->columns + (int)block->x / gains->cell_px;
}

static void keep_sure_blocks(SgBlocks blocks[SG_SAMPLE_SCALES], const SgGains *gains)
{
    const gboolean has_subject = gains->ground_gain > 0;
    const float least =
        has_subject ? MIN_SUBJECT_GAIN
                    : MIN(find_quantile(gains, LOUD_QUANTILE) / MAX_DEPTH, gains->faint_gain);
    const float median = find_quantile(gains, 0.5F);
    const float most =
        !has_subject && median > gains->faint_gain ? MAX_HEIGHT * median : SG_MAX_GAIN;
    bool sure[SG_MAX_GAIN_CELLS] = {0};
    int count = 0;

    for (int i = 0; i < gains->columns * gains->rows; i++)
        sure[i] = is_sure(gains, i % gains->columns, i / gains->columns, least, most);
    for (int i = 0; i < blocks[0].count; i++)
        count += sure[cell_of(gains, &blocks[0].items[i])];
    if (count < MAX(has_subject ? 0 : MIN_SHARE * blocks[0].count, SG_MIN_BLOCKS))
        return;
    for (SgBlocks *scale = blocks; scale < blocks + SG_SAMPLE_SCALES; scale++) {
        count = 0;
        for (int i = 0; i < scale->count; i++) {
            if (sure[cell_of(gains, &scale->items[i])])
                scale->items[count++] = scale->items[i];
        }
        scale->count = count;
    }
}

void sg_level_blocks(SgBlocks blocks[SG_SAMPLE_SCALES], const SgGains *gains)
{
    if (gains->columns == 0)
        return;
    keep_sure_blocks(blocks, gains);
    for (SgBlocks *scale = blocks; scale < blocks + SG_SAMPLE_SCALES; scale++) {
        for (SgBlock *block = scale->items; block < scale->items + scale->count; block++) {
            const float gain = sg_gains_at(gains, block->x, block->y), factor = 1 / (gain * gain);

            for (int i = 0; i < SG_MAX_COLORS * SG_HALVES; i++) {
                for (int r = 0; r < SG_RINGS; r++)
                    block->energy[i / SG_HALVES][i % SG_HALVES][r] *= factor;
            }
        }
    }
}
