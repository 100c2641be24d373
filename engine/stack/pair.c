/* The usual measurement is given a picture with the reference's shades, so that the noise keeps its
 * place and its brightness, and with the difference's fine detail. */
#include "engine/stack/pair.h"

#include "engine/run/measure.h"
#include "engine/stack/align/image.h"
#include "engine/stack/piece.h"
#include "fallback/cpu-stages.h"
#include "stages/stack-math.h"

#include <string.h>

#define BLUR_RADIUS 4
#define CHANNELS (SG_MAX_COLORS + 1) /* the last says whether both have the pixel */

typedef struct {
    const SgMerging *merging;
    const SgHeldFrame *reference, *frame;
    GError *error;
} Pair;

/* In stored colours, and as strong as the reference's noise. */
static gboolean get_difference(const Pair *pair, const SgPiece *piece, int x, int y,
                               float samples[SG_MAX_COLORS])
{
    const int colors = piece->mean.format.colors;
    const float unit =
        sg_get(piece->memory, &piece->planes.units, 0, x, y) / sqrtf(1 + pair->merging->variance);
    float opponent[SG_MAX_COLORS] = {0};

    for (int c = 0; c < colors; c++)
        opponent[c] = -unit * sg_get(piece->memory, &piece->planes.differences[0], c, x, y);
    sg_from_opponent(opponent, colors, samples);
    return sg_get(piece->memory, &piece->planes.penalties[0], 0, x, y) == 0;
}

/* Sums over boxes, of the reference less the difference. */
static float *find_shades(const Pair *pair, const SgPiece *piece, SgArena *arena)
{
    const SgRect rect = piece->mean.rect;
    const SgFormat format = piece->mean.format;
    float *shades = SG_ARENA_NEW(arena, float, sg_rect_area(rect) * CHANNELS), *shade = shades;

    memset(shades, 0, sizeof *shades * sg_rect_area(rect) * CHANNELS);
    for (int y = rect.y; y < sg_rect_bottom(rect); y++) {
        for (int x = rect.x; x < sg_rect_right(rect); x++, shade += CHANNELS) {
            const uint8_t *own = sg_pixel_at(piece->memory, &piece->mean, x, y);
            float difference[SG_MAX_COLORS];

            if (!get_difference(pair, piece, x, y, difference))
                continue;
            for (int c = 0; c < format.colors; c++)
                shade[c] = sg_load_sample(own, format.type, c) - difference[c];
            shade[SG_MAX_COLORS] = 1;
        }
    }
    sg_sum_boxes(shades, rect.width, rect.height, CHANNELS, BLUR_RADIUS, BLUR_RADIUS, arena);
    return shades;
}

static void compose(const Pair *pair, const SgPiece *piece, const float *shades, SgRaster to)
{
    const SgRect all = piece->mean.rect;
    const SgFormat format = piece->mean.format;

    for (int y = to.rect.y; y < sg_rect_bottom(to.rect); y++) {
        uint8_t *pixel = (uint8_t *)to.pixels + (y - to.rect.y) * to.stride_bytes;

        for (int x = to.rect.x; x < sg_rect_right(to.rect); x++, pixel += sg_pixel_bytes(format)) {
            const float *shade = shades + ((gsize)(y - all.y) * all.width + x - all.x) * CHANNELS;
            float difference[SG_MAX_COLORS];

            if (!get_difference(pair, piece, x, y, difference))
                continue;
            for (int c = 0; c < format.colors; c++)
                sg_add_to_sample(pixel, pixel, format.type, c,
                                 shade[c] / shade[SG_MAX_COLORS] + difference[c]);
            sg_add_to_sample(pixel, pixel, format.type, format.colors, 1);
        }
    }
}

static void read_pair(SgRect rect, void *pixels, gsize stride_bytes, gpointer data)
{
    Pair *pair = data;
    const SgMerging *merging = pair->merging;
    const int grid = 1 << SG_TEST_LEVELS;
    const SgRect bounds = {0, 0, merging->width, merging->height};
    const SgRect around = sg_rect_intersect(sg_rect_grow(rect, BLUR_RADIUS), bounds);
    const SgRect all =
        sg_rect_intersect(sg_rect_multiply(sg_rect_divide(around, grid), grid), bounds);
    SgPiece piece = sg_piece_record(merging, pair->frame->format, all);
    g_autoptr(SgProgram) program = piece.program;
    const gsize piece_bytes = SG_SCRATCH_BYTES + program->peak + SG_MEMORY_ALIGNMENT;
    const gsize shade_bytes =
        sg_rect_area(sg_rect_grow(all, grid)) * CHANNELS * (sizeof(float) + sizeof(double));
    SgArena arena;

    for (int y = 0; y < rect.height; y++)
        memset((uint8_t *)pixels + y * stride_bytes, 0,
               rect.width * sg_pixel_bytes(piece.mean.format));
    if (pair->error || !sg_arena_init(&arena, piece_bytes + shade_bytes, &pair->error))
        return;

    uint8_t *scratch = sg_memory_align_pointer(sg_arena_take(&arena, piece_bytes));
    memcpy(scratch + SG_SCRATCH_BYTES, merging->task.tables, merging->task.table_bytes);
    sg_piece_run(&piece, pair->reference, pair->frame, scratch);
    compose(pair, &piece, find_shades(pair, &piece, &arena),
            (SgRaster){rect, pixels, stride_bytes});
    g_free(arena.start);
}

gboolean sg_pair_measure_noise(SgProfile *noise, const SgMerging *merging,
                               const SgHeldFrame *reference, const SgHeldFrame *frame,
                               GError **error)
{
    Pair pair = {merging, reference, frame, NULL};
    const SgLayer layer = {merging->width, merging->height, merging->task.output_format, read_pair,
                           &pair};
    g_auto(SgSettings) automatic;

    sg_settings_init(&automatic);
    if (!sg_profile_obtain(noise, &automatic, &layer, error)) {
        g_clear_error(&pair.error);
        return FALSE;
    }
    if (pair.error)
        g_propagate_error(error, pair.error);
    return !pair.error;
}
