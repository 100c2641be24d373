/* Unpacking and packing, a row at a time. Each step is a loop without branches, which the compiler
 * vectorises for each type of sample or each number of channels. A row with a missing pixel is done
 * again by the shared code, whose bits these steps also give. */
#include "fallback/vector.h"

#include "stages/pixel-math.h"

#define STRIDE (SG_PIXEL_PART_WIDTH + SG_MAX_LANES)
#define GRAIN_SIDE (2 * SG_GRAIN_RADIUS + 1)

typedef struct {
    float samples[SG_PIXEL_PART_WIDTH * (SG_MAX_COLORS + 1)]; /* in the pixels' order */
    float opponent[SG_MAX_COLORS][STRIDE], fine_luma[STRIDE], noisy_luma[STRIDE];
    float luma_changes[SG_PIXEL_PART_HEIGHT + GRAIN_SIDE - 1][STRIDE];
} Scratch;
G_STATIC_ASSERT(sizeof(Scratch) <= SG_SCRATCH_BYTES);

/* Runs the statement with `type` as a constant. */
#define CASE_OF_TYPE(value, ...)                                                                   \
    case value: {                                                                                  \
        const SgSampleType type = value;                                                           \
        __VA_ARGS__;                                                                               \
    } break;
#define WITH_TYPE(format, ...)                                                                     \
    switch ((format).type) {                                                                       \
        CASE_OF_TYPE(SG_SAMPLE_U8, __VA_ARGS__)                                                    \
        CASE_OF_TYPE(SG_SAMPLE_U16, __VA_ARGS__)                                                   \
        CASE_OF_TYPE(SG_SAMPLE_U32, __VA_ARGS__)                                                   \
        CASE_OF_TYPE(SG_SAMPLE_HALF, __VA_ARGS__)                                                  \
        CASE_OF_TYPE(SG_SAMPLE_FLOAT, __VA_ARGS__)                                                 \
        CASE_OF_TYPE(SG_SAMPLE_DOUBLE, __VA_ARGS__)                                                \
    default:                                                                                       \
        g_assert_not_reached();                                                                    \
    }

/* These three are called once a row. Inlined for each format, they would take a minute to compile.
 */
G_NO_INLINE static void load_samples(const void *restrict from, SgFormat format, int count,
                                     float *restrict samples)
{
    WITH_TYPE(format, for (int i = 0; i < count; i++) samples[i] = sg_load_sample(from, type, i))
}

G_NO_INLINE static void add_to_samples(const void *restrict from, void *restrict to,
                                       SgFormat format, int count, const float *restrict changes)
{
    WITH_TYPE(format,
              for (int i = 0; i < count; i++) sg_add_to_sample(from, to, type, i, changes[i]))
}

G_NO_INLINE static void convert_each_pixel(const SgWorker *worker, const SgCommand *command,
                                           SgRect row)
{
    for (int x = row.x; x < sg_rect_right(row); x++) {
        if (command->stage == SG_STAGE_UNPACK)
            sg_unpack_pixel(worker->memory, &command->unpack, x, row.y);
        else
            sg_pack_pixel(worker->memory, &command->pack, x, row.y);
    }
}

/* Leaves the row in scratch->opponent. Returns FALSE if a pixel is missing. */
SG_INLINE gboolean load_row(Scratch *scratch, const void *row, SgFormat format, int width)
{
    const int channels = format.colors + format.has_alpha;
    const SgFormat floats = {SG_SAMPLE_FLOAT, format.colors, format.has_alpha, format.is_linear};
    int usable = 0;

    load_samples(row, format, width * channels, scratch->samples);
    for (gsize x = 0; x < (gsize)width; x++) {
        float opponent[SG_MAX_COLORS];
        usable += sg_load_opponent(&scratch->samples[x * channels], floats, opponent);
        for (int c = 0; c < format.colors; c++)
            scratch->opponent[c][x] = opponent[c];
    }
    return usable == width;
}

SG_INLINE void unpack_row(const SgWorker *worker, const SgCommand *command, SgRect row,
                          SgFormat format)
{
    const SgUnpackArgs *args = &command->unpack;
    Scratch *scratch = worker->scratch;

    if (!load_row(scratch, sg_pixel_at(worker->memory, &args->input, row.x, row.y), format,
                  row.width)) {
        convert_each_pixel(worker, command, row);
        return;
    }
    for (int c = 0; c < format.colors; c++)
        memcpy(sg_at(worker->memory, &args->output, c, row.x, row.y), scratch->opponent[c],
               row.width * sizeof(float));
}

/* The planes differ in size only away from the layer's edges, so they mirror alike. */
static void load_luma_changes(const SgWorker *worker, const SgPackArgs *args, SgRect part)
{
    const SgRect around = sg_rect_grow(part, SG_GRAIN_RADIUS);
    Scratch *scratch = worker->scratch;

    sg_copy_window(worker->memory, &args->denoised, 0, around, scratch->luma_changes[0], STRIDE);
    for (int y = 0; y < around.height; y++) {
        sg_copy_window(worker->memory, &args->noisy, 0,
                       (SgRect){around.x, around.y + y, around.width, 1}, scratch->noisy_luma, 0);
        for (int x = 0; x < around.width; x++)
            scratch->luma_changes[y][x] -= scratch->noisy_luma[x];
    }
}

static void find_fine_luma(Scratch *scratch, int y, int width)
{
    for (int x = 0; x < width; x += SG_LANES) {
        SgFloats sum = {0};
        for (int k = 0; k < GRAIN_SIDE * GRAIN_SIDE; k++)
            sum += sg_load(&scratch->luma_changes[y + k / GRAIN_SIDE][x + k % GRAIN_SIDE]);
        sg_store(scratch->fine_luma + x,
                 sg_load(&scratch->luma_changes[y + SG_GRAIN_RADIUS][x + SG_GRAIN_RADIUS]) -
                     sum * (1.0F / (GRAIN_SIDE * GRAIN_SIDE)));
    }
}

SG_INLINE SgChange change_at(const Scratch *scratch, int colors, gsize x)
{
    SgChange change = {.fine_luma = scratch->fine_luma[x]};

    for (int c = 0; c < colors; c++)
        change.opponent[c] = scratch->opponent[c][x];
    return change;
}

SG_INLINE void pack_row(const SgWorker *worker, const SgCommand *command, SgRect row,
                        SgFormat format)
{
    const SgPackArgs *args = &command->pack;
    const uint8_t *from = sg_pixel_at(worker->memory, &args->input, row.x, row.y);
    uint8_t *to = sg_pixel_at(worker->memory, &args->output, row.x, row.y);
    const int channels = format.colors + format.has_alpha;
    const gsize width = row.width;
    const float grain = args->grain;
    Scratch *scratch = worker->scratch;

    if (!args->writes_changes && !load_row(scratch, from, format, row.width)) {
        convert_each_pixel(worker, command, row);
        return;
    }
    for (int c = 0; c < format.colors; c++) {
        const float *denoised = sg_at(worker->memory, &args->denoised, c, row.x, row.y);
        const float *noisy = sg_at(worker->memory, &args->noisy, c, row.x, row.y);
        for (gsize x = 0; x < width; x++)
            scratch->opponent[c][x] = denoised[x] - noisy[x];
    }
    if (args->writes_changes) {
        for (gsize x = 0; x < width; x++)
            sg_store_change(change_at(scratch, format.colors, x), format.colors,
                            (float *)to + x * (format.colors + 1));
        return;
    }
    for (gsize x = 0; x < width; x++) {
        sg_change_to_samples(change_at(scratch, format.colors, x), format.colors, grain,
                             &scratch->samples[x * channels]);
        if (format.has_alpha)
            scratch->samples[x * channels + format.colors] = 0;
    }
    add_to_samples(from, to, format, row.width * channels, scratch->samples);
    if (format.has_alpha && format.type == SG_SAMPLE_HALF) { /* the sum clamps an infinite one */
        for (gsize i = format.colors; i < width * channels; i += channels)
            ((uint16_t *)to)[i] = ((const uint16_t *)from)[i];
    }
}

SG_INLINE void convert(const SgWorker *worker, const SgCommand *command, SgRect part, SgStage stage,
                       SgFormat format, int colors, gboolean has_alpha)
{
    format.colors = colors;
    format.has_alpha = has_alpha;
    for (int y = 0; y < part.height; y++) {
        const SgRect row = {part.x, part.y + y, part.width, 1};

        if (stage == SG_STAGE_UNPACK) {
            unpack_row(worker, command, row, format);
            continue;
        }
        if (command->pack.grain > 0)
            find_fine_luma(worker->scratch, y, part.width);
        pack_row(worker, command, row, format);
    }
}

SG_INLINE void convert_format(const SgWorker *worker, const SgCommand *command, SgRect part,
                              SgStage stage, SgFormat format)
{
    if (format.colors == 3 && format.has_alpha)
        convert(worker, command, part, stage, format, 3, TRUE);
    else if (format.colors == 3)
        convert(worker, command, part, stage, format, 3, FALSE);
    else if (format.has_alpha)
        convert(worker, command, part, stage, format, 1, TRUE);
    else
        convert(worker, command, part, stage, format, 1, FALSE);
}

void SG_VECTOR(unpack)(const SgWorker *worker, const SgCommand *command, SgRect part)
{
    convert_format(worker, command, part, SG_STAGE_UNPACK, command->unpack.input.format);
}

void SG_VECTOR(pack)(const SgWorker *worker, const SgCommand *command, SgRect part)
{
    Scratch *scratch = worker->scratch;

    memset(scratch->fine_luma, 0, sizeof scratch->fine_luma);
    if (command->pack.grain > 0)
        load_luma_changes(worker, &command->pack, part);
    convert_format(worker, command, part, SG_STAGE_PACK, command->pack.input.format);
}
