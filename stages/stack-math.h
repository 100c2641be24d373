/* One element of each stage that merges a stack. Both gcc and nvcc compile this header. */
#pragma once

#include "stages/plane-math.h"

/* With fewer taps, the mean of many frames is visibly softer than any one of them. */
#define SG_WARP_TAPS 8
#define SG_WARP_LEAD (SG_WARP_TAPS / 2 - 1) /* the taps before the pixel at or below a position */
#define SG_MAX_DIFFERENCE 1e4F              /* in units of the noise; its square must add up */

/* A polynomial for each pair of taps, from the outside in. They are a least-squares fit to a pure
 * shift, for the spectrum of a photo, and above all for the mean of many shifts. */
SG_INLINE float sg_warp_term(int rank, int power)
{
    const float terms[] = {-0.1218F, 0.7044F, 0.7327F, 0.3801F, -1.7227F, -1.1862F,
                           -0.7869F, 2.0714F, 0.7348F, 0.5286F, -2.5313F, -0.2813F};
    return terms[3 * rank + power];
}

/* The weight of pixel `tap` for a position `along` beyond pixel SG_WARP_LEAD. Whole positions and
 * even areas come out exactly. */
SG_INLINE float sg_warp_tap(int tap, float along)
{
    const int rank = sg_min(tap, SG_WARP_TAPS - 1 - tap);
    const float away = tap > SG_WARP_LEAD ? 0.5F - along : along - 0.5F;
    const float bend =
        (along - along * along) *
        (sg_warp_term(rank, 0) + away * (sg_warp_term(rank, 1) + away * sg_warp_term(rank, 2)));

    return rank == SG_WARP_LEAD ? bend + (0.5F - away) : bend;
}

SG_INLINE float sg_mesh_mix(float first, float second, float along)
{
    return first + along * (second - first);
}

SG_INLINE SgMeshNode sg_node_between(SgMeshNode first, SgMeshNode second, float along)
{
    SgMeshNode node = {sg_mesh_mix(first.dx, second.dx, along),
                       sg_mesh_mix(first.dy, second.dy, along),
                       sg_mesh_mix(first.gain, second.gain, along),
                       sg_mesh_mix(first.offset, second.offset, along),
                       sg_mesh_mix(first.noise, second.noise, along)};
    return node;
}

/* The node before a pixel, and how far the pixel lies towards the next. */
SG_INLINE int sg_mesh_index(int position, int shift)
{
    return (position + (1 << (shift - 1))) >> shift;
}

SG_INLINE float sg_mesh_along(int position, int shift)
{
    return ((float)((position + (1 << (shift - 1))) & ((1 << shift) - 1)) + 0.5F) *
           (1 / (float)(1 << shift));
}

SG_INLINE SgMeshNode sg_mesh_column(const uint8_t *memory, const SgMesh *mesh, int column, int y)
{
    const SgMeshNode *nodes = (const SgMeshNode *)(memory + mesh->nodes);
    const int above = sg_mesh_index(y, mesh->shift) * mesh->columns + column;

    return sg_node_between(nodes[above], nodes[above + mesh->columns],
                           sg_mesh_along(y, mesh->shift));
}

SG_INLINE SgMeshNode sg_mesh_at(const uint8_t *memory, const SgMesh *mesh, int x, int y)
{
    const int column = sg_mesh_index(x, mesh->shift);

    return sg_node_between(sg_mesh_column(memory, mesh, column, y),
                           sg_mesh_column(memory, mesh, column + 1, y),
                           sg_mesh_along(x, mesh->shift));
}

/* For values that fit an int. Unlike floorf(), every instruction set has it for vectors. */
SG_INLINE int sg_floor(float value)
{
    const int whole = (int)value;
    return whole - ((float)whole > value ? 1 : 0);
}

/* A line, and between black and white two bends for what a camera's curve does to an exposure. */
SG_INLINE float sg_tone(float value, float offset, float gain, float arch, float wave)
{
    const float inside = sg_clamp(value, 0, 1);
    return offset + gain * value + (inside - inside * inside) * (arch + wave * (2 * inside - 1));
}

SG_INLINE float sg_ramps_at(const SgRamps *ramps, float x)
{
    float sum = ramps->base;

    SG_UNROLL
    for (int i = 0; i < SG_RAMPS; i++)
        sum += ramps->slopes[i] *
               (sg_clamp(x, ramps->corners[i], ramps->corners[i + 1]) - ramps->corners[i]);
    return sum;
}

SG_INLINE void sg_from_opponent(const float opponent[SG_MAX_COLORS], int colors,
                                float samples[SG_MAX_COLORS])
{
    const float grey = opponent[0] * SG_LUMA_GAIN, red_blue = opponent[1] * SG_RED_BLUE_GAIN;
    const float magenta = opponent[2] * SG_GREEN_GAIN;

    samples[0] = colors == 1 ? opponent[0] : grey + magenta + red_blue;
    samples[1] = grey - 2 * magenta;
    samples[2] = grey + magenta - red_blue;
}

/* From 0 on the frame's pixels to 1 at three quarters of a pixel beyond them. */
SG_INLINE float sg_overshoot(int position, float shift, int length)
{
    const float before = -(float)position - shift, after = (float)(position - length + 1) + shift;
    return sg_clamp(2 * (before > after ? before : after) - 0.5F, 0, 1);
}

SG_INLINE int sg_is_hole(uint8_t *memory, const SgPixels *pixels, int x, int y)
{
    const SgRect rect = pixels->rect;
    float unused[SG_MAX_COLORS];

    return !sg_load_opponent(sg_pixel_at(memory, pixels,
                                         sg_max(sg_min(x, sg_rect_right(rect) - 1), rect.x),
                                         sg_max(sg_min(y, sg_rect_bottom(rect) - 1), rect.y)),
                             pixels->format, unused);
}

/* Unpacking fills only the rim of a hole, so the taps must keep this far from a large one. */
SG_INLINE int sg_warp_meets_hole(uint8_t *memory, const SgWarpArgs *args, int x, int y, float dx,
                                 float dy)
{
    const int column = x + sg_floor(dx + 0.5F), row = y + sg_floor(dy + 0.5F);
    int count = 0;

    if (sg_is_hole(memory, &args->pixels, column, row))
        return 1;
    for (int i = 0; i < 4; i++)
        count += sg_is_hole(memory, &args->pixels, column + (i % 2 * 2 - 1) * SG_FILL_RADIUS,
                            row + (i / 2 * 2 - 1) * SG_FILL_RADIUS);
    return count > 1;
}

typedef struct {
    float differences[SG_MAX_COLORS];
    float unit, penalty;
} SgWarped;

/* `warped` is in opponent colours, and `mean` in stored ones. */
SG_INLINE SgWarped sg_warp_compare(const SgWarpArgs *args, int colors, SgMeshNode node,
                                   const float warped[SG_MAX_COLORS],
                                   const float mean[SG_MAX_COLORS], float deviation, float penalty)
{
    float samples[SG_MAX_COLORS], opponent[SG_MAX_COLORS], sum = 0;
    SgWarped result = {{0, 0, 0}, 0, 0};

    sg_from_opponent(warped, colors, samples);
    SG_UNROLL
    for (int c = 0; c < SG_MAX_COLORS; c++) {
        const int at = SG_TONE_TERMS * c;

        if (c >= colors)
            continue;
        const float value =
            node.offset + node.gain * sg_tone(samples[c], args->tones[at], args->tones[at + 1],
                                              args->tones[at + 2], args->tones[at + 3]);
        sum += value + mean[c];
        samples[c] = value - mean[c];
    }
    sg_to_opponent(samples[0], samples[1], samples[2], opponent);
    if (colors == 1)
        opponent[0] = samples[0];

    result.penalty = deviation > 0 ? penalty : 1;
    result.unit = node.noise * sg_ramps_at(&args->noise, sum * (0.5F / (float)colors)) *
                  sqrtf(deviation * deviation + args->variance);
    const float factor = (1 - result.penalty) / result.unit;
    SG_UNROLL
    for (int c = 0; c < SG_MAX_COLORS; c++)
        result.differences[c] =
            sg_clamp(factor * opponent[c], -SG_MAX_DIFFERENCE, SG_MAX_DIFFERENCE);
    return result;
}

SG_INLINE void sg_interpolate(uint8_t *memory, const SgPlanes *planes, int colors, int x, int y,
                              SgMeshNode node, float values[SG_MAX_COLORS])
{
    const SgRect rect = planes->rect;
    const int left = x + sg_floor(node.dx) - SG_WARP_LEAD,
              top = y + sg_floor(node.dy) - SG_WARP_LEAD;
    float across[SG_WARP_TAPS];
    int columns[SG_WARP_TAPS];

    SG_UNROLL
    for (int i = 0; i < SG_WARP_TAPS; i++) {
        across[i] = sg_warp_tap(i, node.dx - (float)sg_floor(node.dx));
        columns[i] = sg_max(sg_min(left + i, sg_rect_right(rect) - 1), rect.x);
    }
    SG_UNROLL
    for (int j = 0; j < SG_WARP_TAPS; j++) {
        const float down = sg_warp_tap(j, node.dy - (float)sg_floor(node.dy));
        const int row = sg_max(sg_min(top + j, sg_rect_bottom(rect) - 1), rect.y);

        SG_UNROLL
        for (int c = 0; c < SG_MAX_COLORS; c++) {
            float sum = 0;

            if (c >= colors)
                continue;
            SG_UNROLL
            for (int i = 0; i < SG_WARP_TAPS; i++)
                sum += across[i] * sg_get(memory, planes, c, columns[i], row);
            values[c] += down * sum;
        }
    }
}

/* All that follows the interpolation. `format` is the mean's, for the caller to make a constant. */
SG_INLINE void sg_warp_store(uint8_t *memory, const SgWarpArgs *args, SgFormat format, int x, int y,
                             SgMeshNode node, const float warped[SG_MAX_COLORS])
{
    const uint8_t *pixel = sg_pixel_at(memory, &args->mean, x, y);
    float mean[SG_MAX_COLORS] = {0, 0, 0};
    float penalty = sg_overshoot(x, node.dx, args->width) + sg_overshoot(y, node.dy, args->height);

    if (args->has_holes && sg_warp_meets_hole(memory, args, x, y, node.dx, node.dy))
        penalty = 1;
    for (int c = 0; c < SG_MAX_COLORS; c++) {
        if (c < format.colors)
            mean[c] = sg_load_sample(pixel, format.type, c);
    }

    const SgWarped result =
        sg_warp_compare(args, format.colors, node, warped, mean,
                        sg_load_sample(pixel, format.type, format.colors), sg_clamp(penalty, 0, 1));
    for (int c = 0; c < SG_MAX_COLORS; c++) {
        if (c < format.colors)
            *sg_at(memory, &args->differences, c, x, y) = result.differences[c];
    }
    *sg_at(memory, &args->units, 0, x, y) = result.unit;
    *sg_at(memory, &args->penalties, 0, x, y) = result.penalty;
}

SG_INLINE void sg_warp_pixel(uint8_t *memory, const SgWarpArgs *args, int x, int y)
{
    const SgMeshNode node = sg_mesh_at(memory, &args->mesh, x, y);
    float warped[SG_MAX_COLORS] = {0, 0, 0};

    sg_interpolate(memory, &args->frame, args->mean.format.colors, x, y, node, warped);
    sg_warp_store(memory, args, args->mean.format, x, y, node, warped);
}

/* From each channel's sum of squares. It is 1 where the penalty begins. */
SG_INLINE float sg_window_power(const SgWeighArgs *args, const float squares[SG_MAX_COLORS])
{
    const float luma = args->scales[0] * squares[0];
    const float chroma = args->scales[1] * squares[1] + args->scales[2] * squares[2];

    return (luma > chroma ? luma : chroma) * (1.0F / (SG_SHRINK_TAPS * SG_SHRINK_TAPS));
}

SG_INLINE float sg_window_penalty(const SgWeighArgs *args, float power)
{
    return sg_clamp(args->slope * (power - 1), 0, args->most);
}

/* The share of the differences that goes on to the next size. */
SG_INLINE float sg_window_kept(const SgWeighArgs *args, float power)
{
    return sg_clamp(2 - 2 * power / args->plain_power, 0, 1);
}

SG_INLINE void sg_weigh_pixel(uint8_t *memory, const SgWeighArgs *args, int x, int y)
{
    float means[SG_MAX_COLORS] = {0, 0, 0}, squares[SG_MAX_COLORS] = {0, 0, 0};

    SG_UNROLL
    for (int c = 0; c < SG_MAX_COLORS; c++) {
        if (c >= args->fine.channels)
            continue;
        for (int j = 0; j < SG_SHRINK_TAPS; j++) {
            for (int i = 0; i < SG_SHRINK_TAPS; i++) {
                const float value = sg_read(memory, &args->fine, c, 2 * x - 1 + i, 2 * y - 1 + j);

                means[c] += sg_shrink_tap(i) * sg_shrink_tap(j) * value;
                squares[c] += value * value;
            }
        }
    }

    const float power = sg_window_power(args, squares);
    for (int c = 0; c < SG_MAX_COLORS; c++) {
        if (c < args->fine.channels)
            *sg_at(memory, &args->coarse, c, x, y) = sg_window_kept(args, power) * means[c];
    }
    *sg_at(memory, &args->penalties, 0, x, y) = sg_window_penalty(args, power);
}

/* Gives what to add to each of the mean's colours, and after those to its deviation. */
SG_INLINE void sg_blend_changes(const float differences[SG_MAX_COLORS], int colors, float unit,
                                float penalty, float deviation, float variance,
                                float changes[SG_MAX_COLORS + 1])
{
    const float own = deviation * deviation;
    const float share = sg_clamp(1 - penalty, 0, 1) * own / (own + variance);
    const float left = sqrtf((1 - share) * (1 - share) * own + share * share * variance);
    float samples[SG_MAX_COLORS];

    sg_from_opponent(differences, colors, samples);
    SG_UNROLL
    for (int c = 0; c <= SG_MAX_COLORS; c++)
        changes[c] = c < colors ? share * unit * samples[sg_min(c, SG_MAX_COLORS - 1)]
                                : (share > 0 ? left - deviation : 0);
}

/* `format` is the mean's, for the caller to make a constant. */
SG_INLINE void sg_blend_in_format(uint8_t *memory, const SgBlendArgs *args, SgFormat format, int x,
                                  int y)
{
    const uint8_t *from = sg_pixel_at(memory, &args->mean, x, y);
    float differences[SG_MAX_COLORS] = {0, 0, 0}, changes[SG_MAX_COLORS + 1];

    for (int c = 0; c < SG_MAX_COLORS; c++) {
        if (c < format.colors)
            differences[c] = sg_get(memory, &args->differences, c, x, y);
    }
    sg_blend_changes(differences, format.colors, sg_get(memory, &args->units, 0, x, y),
                     sg_get(memory, &args->penalties, 0, x, y),
                     sg_load_sample(from, format.type, format.colors), args->variance, changes);
    for (int c = 0; c <= SG_MAX_COLORS; c++) {
        if (c <= format.colors)
            sg_add_to_sample(from, sg_pixel_at(memory, &args->output, x, y), format.type, c,
                             changes[c]);
    }
}

SG_INLINE void sg_blend_pixel(uint8_t *memory, const SgBlendArgs *args, int x, int y)
{
    sg_blend_in_format(memory, args, args->mean.format, x, y);
}
