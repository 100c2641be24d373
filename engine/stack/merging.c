/* A frame counts where it differs from the mean by no more than noise explains. The difference is
 * halved again and again, and each size gives a penalty where it has too much power. A plain
 * difference is caught at full size and goes no further, so only faint ones spread a wide penalty.
 */
#include "engine/stack/merging.h"

#include "engine/stack/mean.h"
#include "stages/stack-math.h"

/* The power at which a penalty begins, where noise has 1. Noise alone reaches it in one window of
 * several hundred. These were tuned on simulated bursts of training photos. */
#define FINE_TOLERANCE 3.2F
#define COARSE_TOLERANCE 2.5F
#define CHROMA_TOLERANCE 1.8F /* times those, for the sum of two channels */
#define PENALTY_SLOPE 1.5F
#define PLAIN_POWER 4.0F
/* Enlarging smooths a penalty. That of one stray pixel must still reach 1. */
#define MOST_FINE_PENALTY 2.2F
#define MOST_COARSE_PENALTY 1.5F

/* Stars and lamps are brighter than any level that was measured. They may differ by this share. */
#define BRIGHT_TOLERANCE 0.01F
#define ROUNDING_DEVIATION 0.3F /* in steps */
#define LEAST_SHARE_OF_TYPICAL 0.02F

static float step_of(SgSampleType type)
{
    return type == SG_SAMPLE_U8 ? 1.0F / UINT8_MAX : type == SG_SAMPLE_U16 ? 1.0F / UINT16_MAX : 0;
}

static SgRamps ramps_of(const SgProfile *noise, SgSampleType type)
{
    const SgLevels *levels = &noise->levels;
    const float least =
        MAX(ROUNDING_DEVIATION * step_of(type),
            MAX(LEAST_SHARE_OF_TYPICAL * noise->typical_deviation[0], SG_MIN_DEVIATION));
    SgRamps ramps = {.base = MAX(levels->deviation[0][0], least)};

    for (int i = 0; i <= SG_RAMPS; i++)
        ramps.corners[i] = i < levels->count ? levels->brightness[i] : SG_MAX_VALUE;
    for (int i = 0; i + 1 < levels->count; i++)
        ramps.slopes[i] =
            (MAX(levels->deviation[0][i + 1], least) - MAX(levels->deviation[0][i], least)) /
            MAX(levels->brightness[i + 1] - levels->brightness[i], G_MINFLOAT / SG_MIN_DEVIATION);
    ramps.slopes[levels->count - 1] = BRIGHT_TOLERANCE;
    return ramps;
}

SgRect sg_merging_frame_rect(const SgMerging *merging, SgRect rect)
{
    const SgAlignment *mesh = &merging->alignment;
    const int right = sg_mesh_index(sg_rect_right(rect) - 1, mesh->shift) + 1;
    const int bottom = sg_mesh_index(sg_rect_bottom(rect) - 1, mesh->shift) + 1;
    const float side = (float)(1 << mesh->shift);
    float low[] = {G_MAXFLOAT, G_MAXFLOAT}, high[] = {-G_MAXFLOAT, -G_MAXFLOAT};

    for (int row = sg_mesh_index(rect.y, mesh->shift); row <= bottom; row++) {
        for (int column = sg_mesh_index(rect.x, mesh->shift); column <= right; column++) {
            const SgMeshNode node = mesh->nodes[row * mesh->columns + column];
            const float spot[] = {((float)column - 0.5F) * side + node.dx,
                                  ((float)row - 0.5F) * side + node.dy};

            for (int k = 0; k < 2; k++) {
                low[k] = MIN(low[k], spot[k]);
                high[k] = MAX(high[k], spot[k]);
            }
        }
    }

    /* Never empty. Where the frame misses the tile, it is the nearest edge. */
    const int reach = SG_WARP_TAPS / 2 + SG_FILL_RADIUS + 2;
    return sg_rect_between(CLAMP((int)low[0] - reach, 0, merging->width - 1),
                           CLAMP((int)low[1] - reach, 0, merging->height - 1),
                           CLAMP((int)high[0] + reach, 1, merging->width),
                           CLAMP((int)high[1] + reach, 1, merging->height));
}

static SgRect grow_inside(const SgMerging *merging, int level, SgRect rect, int margin)
{
    return sg_rect_intersect(
        sg_rect_grow(rect, margin),
        sg_rect_divide((SgRect){0, 0, merging->width, merging->height}, 1 << level));
}

/* The penalties that the tile needs of each level. */
static void find_wanted(const SgMerging *merging, SgRect tile, SgRect wanted[SG_TEST_LEVELS + 1])
{
    wanted[0] = tile;
    for (int level = 1; level <= SG_TEST_LEVELS; level++)
        wanted[level] =
            grow_inside(merging, level, sg_rect_divide(wanted[level - 1], 2), SG_GROW_RADIUS);
}

static SgRect input_rect(const SgTileTask *task, int input, SgRect tile)
{
    const SgMerging *merging = (const SgMerging *)task;
    SgRect wanted[SG_TEST_LEVELS + 1];

    find_wanted(merging, tile, wanted);
    SgRect rect = wanted[SG_TEST_LEVELS];
    for (int level = SG_TEST_LEVELS - 1; level >= 0; level--)
        rect = grow_inside(merging, level, sg_rect_multiply(rect, 2), SG_SHRINK_TAPS / 2 - 1);
    return input == 0 ? rect : sg_merging_frame_rect(merging, rect);
}

static SgWeighArgs weighing_of(const SgMerging *merging, int level, int colors)
{
    const float luma = level == 0 ? FINE_TOLERANCE : COARSE_TOLERANCE;
    const float chroma = CHROMA_TOLERANCE * luma;
    SgWeighArgs args = {.slope = PENALTY_SLOPE,
                        .plain_power = PLAIN_POWER,
                        .most = level == 0 ? MOST_FINE_PENALTY : MOST_COARSE_PENALTY};

    for (int c = 0; c < colors; c++) {
        const float power = merging->powers.values[level][c];
        args.scales[c] = power > 0 ? 1 / (power * (c == 0 ? luma : chroma)) : 0;
    }
    return args;
}

SgComparison sg_merging_record_comparison(const SgMerging *merging, SgProgram *program,
                                          SgPixels mean, SgPixels frame)
{
    const SgAlignment *alignment = &merging->alignment;
    const int colors = mean.format.colors;
    SgComparison planes = {.units = sg_program_new_planes(program, mean.rect, 1)};

    for (int level = 0; level <= SG_TEST_LEVELS; level++) {
        const SgRect rect = sg_rect_divide(mean.rect, 1 << level);

        planes.differences[level] = sg_program_new_planes(program, rect, colors);
        planes.penalties[level] = sg_program_new_planes(program, rect, 1);
    }

    SgWarpArgs warp = {.mean = mean,
                       .pixels = frame,
                       .frame = sg_program_new_planes(program, frame.rect, colors),
                       .differences = planes.differences[0],
                       .units = planes.units,
                       .penalties = planes.penalties[0],
                       .mesh = {0, alignment->columns, alignment->shift},
                       .width = merging->width,
                       .height = merging->height,
                       .has_holes = alignment->has_holes,
                       .variance = merging->variance,
                       .noise = merging->noise};
    memcpy(warp.tones, alignment->tones, sizeof warp.tones);
    sg_program_add(program,
                   (SgCommand){SG_STAGE_UNPACK, frame.rect, .unpack = {frame, warp.frame}});
    sg_program_add(program, (SgCommand){SG_STAGE_WARP, mean.rect, .warp = warp});
    for (int level = 0; level < SG_TEST_LEVELS; level++) {
        SgWeighArgs weigh = weighing_of(merging, level, colors);

        weigh.fine = planes.differences[level];
        weigh.coarse = planes.differences[level + 1];
        weigh.penalties = planes.penalties[level + 1];
        sg_program_add(program, (SgCommand){SG_STAGE_WEIGH, weigh.coarse.rect, .weigh = weigh});
    }
    return planes;
}

static void record(const SgTileTask *task, SgProgram *program, const SgPixels *inputs,
                   SgPixels output)
{
    const SgMerging *merging = (const SgMerging *)task;
    const SgComparison planes =
        sg_merging_record_comparison(merging, program, inputs[0], inputs[1]);
    const SgPlanes *penalties = planes.penalties;
    const SgBlendArgs blend = {inputs[0],    output,       planes.differences[0],
                               planes.units, penalties[0], merging->variance};
    SgRect wanted[SG_TEST_LEVELS + 1];

    find_wanted(merging, output.rect, wanted);
    for (int level = SG_TEST_LEVELS - 1; level >= 0; level--)
        sg_program_add(program, (SgCommand){SG_STAGE_GROW, wanted[level],
                                            .grow = {penalties[level + 1], penalties[level], {1}}});
    sg_program_add(program, (SgCommand){SG_STAGE_BLEND, output.rect, .blend = blend});
}

SgMerging sg_merging_new(const SgAlignment *alignment, const SgHeldFrame *reference,
                         const SgProfile *noise)
{
    const int count = alignment->columns * alignment->rows;
    const float side = (float)(1 << alignment->shift);

    for (int i = 0; i < count; i++) {
        const int column = i % alignment->columns, row = i / alignment->columns;
        alignment->nodes[i].noise =
            sg_gains_at(&noise->gains, ((float)column - 0.5F) * side, ((float)row - 0.5F) * side);
    }
    return (SgMerging){.task = {.tables = (uint8_t *)alignment->nodes,
                                .table_bytes = sg_memory_align(count * sizeof(SgMeshNode)),
                                .output_format = sg_mean_format(reference->format),
                                .input_rect = input_rect,
                                .record = record},
                       .alignment = *alignment,
                       .noise = ramps_of(noise, reference->format.type),
                       .width = reference->width,
                       .height = reference->height,
                       .variance = 1};
}
