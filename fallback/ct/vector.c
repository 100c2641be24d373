/* Neighbouring pixels fall on neighbouring rays, so one load and a permutation serve a whole
 * vector, in either direction. That is several times as fast as a gather. */
#include "fallback/vector.h"

#include "stages/ct-math.h"

#define WIDTH SG_SWEEP_PART_WIDTH
#define HEIGHT SG_SWEEP_PART_HEIGHT
#define MARGIN 32                          /* of zeros, on both sides of a line */
#define RAYS (WIDTH + HEIGHT + 3 * MARGIN) /* room for a shadow, and for loads past its ends */
#define VIEWS 16                           /* that are back-projected together */
#define RUN 4                              /* vectors in registers */
#define FRACTION_BITS 22
#define FIXED_ONE ((float)(1 << FRACTION_BITS))
G_STATIC_ASSERT(MARGIN == 2 * SG_MAX_LANES && RAYS < 1 << (31 - FRACTION_BITS));

/* A place of the detector, in fixed point. */
typedef struct {
    int corner, per_x, per_y; /* of the lane that lies furthest left */
    SgInts lanes;             /* from that one */
    float values[RAYS], slopes[RAYS];
} Corrections;

typedef struct {
    float rows[HEIGHT][WIDTH + 2 * MARGIN];
    float columns[WIDTH][HEIGHT + 2 * MARGIN];
    Corrections views[VIEWS];
    float samples[RAYS];
} Scratch;
G_STATIC_ASSERT(sizeof(Scratch) <= SG_SCRATCH_BYTES);

SG_INLINE SgInts lane_numbers(void)
{
    SgInts numbers;
    for (int i = 0; i < SG_LANES; i++)
        numbers[i] = i;
    return numbers;
}

/* For indices below SG_LANES. */
SG_INLINE SgFloats pick(const float *from, SgInts index)
{
#if defined(__AVX512F__)
    return (SgFloats)_mm512_permutexvar_ps((__m512i)index, _mm512_loadu_ps(from));
#elif defined(__AVX2__)
    return (SgFloats)_mm256_permutevar8x32_ps(_mm256_loadu_ps(from), (__m256i)index);
#else
    return (SgFloats){from[index[0]], from[index[1]], from[index[2]], from[index[3]]};
#endif
}

/* For indices that rise by 1 to 1.42 a lane. */
SG_INLINE SgFloats pick_spread(const float *from, SgInts index)
{
#if defined(__AVX512F__)
    return (SgFloats)_mm512_permutex2var_ps(_mm512_loadu_ps(from), (__m512i)index,
                                            _mm512_loadu_ps(from + SG_LANES));
#elif defined(__AVX2__)
    /* Indices count modulo 8, and the upper lanes want none of the first four. */
    const __m256 low = _mm256_loadu_ps(from);
    const __m256 high = _mm256_blend_ps(low, _mm256_loadu_ps(from + SG_LANES), 0x0f);
    return (SgFloats)_mm256_blend_ps(_mm256_permutevar8x32_ps(low, (__m256i)index),
                                     _mm256_permutevar8x32_ps(high, (__m256i)index), 0xf0);
#else
    return pick(from, index);
#endif
}

SG_INLINE int to_fixed(float place)
{
    return (int)(place * FIXED_ONE);
}

/* In units of 1 / FIXED_ONE. */
SG_INLINE SgFloats fractions_of(SgInts places)
{
    return __builtin_convertvector(places & ((1 << FRACTION_BITS) - 1), SgFloats);
}

void SG_VECTOR(ramp)(const SgWorker *worker, const SgCommand *command, SgRect part)
{
    const SgRampArgs *args = &command->ramp;
    const int width = args->input.rect.width, run = RUN * SG_LANES;
    float *taps = worker->scratch, *row = taps + SG_PADDED(2 * (gsize)width + run);

    sg_copy_window(worker->memory, &args->taps, 0, (SgRect){0, 0, 2 * width + run, 1}, taps, 0);
    for (int y = part.y; y < sg_rect_bottom(part); y++) {
        const float *input = sg_at(worker->memory, &args->input, 0, 0, y);

        for (int x = 0; x < part.width; x += run) {
            const float *middle = taps + width + part.x + x;
            SgFloats sums[RUN] = {0};

            for (int k = 0; k < width; k++) {
                SG_UNROLL
                for (int i = 0; i < RUN; i++)
                    sums[i] += input[k] * sg_load(middle - k + (gsize)i * SG_LANES);
            }
            memcpy(row + x, sums, sizeof sums);
        }
        memcpy(sg_at(worker->memory, &args->output, 0, part.x, y), row, part.width * sizeof *row);
    }
}

static void list_corrections(uint8_t *memory, const SgSweepArgs *args, SgRect piece, int view,
                             Corrections *restrict list)
{
    const SgShadow shadow = sg_shadow_of(memory, args, piece, view);
    const int start = sg_max(-shadow.first_ray, 0);
    const int end = sg_min(args->measured.rect.width - shadow.first_ray, shadow.rays);
    const int per_x = to_fixed(shadow.per_x), leftmost = sg_min(per_x * (SG_LANES - 1), 0);
    const float *measured = sg_at(memory, &args->measured, 0, 0, view), gain = args->gain;
    const float *weights = sg_at(memory, &args->weights, 0, 0, view);
    const int32_t *sums = sg_element(memory, &args->sums, 0, 0, view);

    list->corner = to_fixed(shadow.corner) + leftmost;
    list->per_x = per_x;
    list->per_y = to_fixed(shadow.per_y);
    list->lanes = lane_numbers() * per_x - leftmost;
    memset(list->values, 0, sizeof list->values);
    for (int i = start, ray = shadow.first_ray + start; i < end; i++, ray++)
        list->values[i] = gain * weights[ray] * (measured[ray] - (float)sums[ray] / SG_SUM_ONE);
    for (int i = 0; i < shadow.rays + SG_LANES; i++)
        list->slopes[i] = (list->values[i + 1] - list->values[i]) / FIXED_ONE;
}

SG_INLINE void correct_run(const Corrections *views, int count, int x, int y, float *pixels)
{
    SgFloats sums[RUN];

    memcpy(sums, pixels, sizeof sums);
    for (const Corrections *view = views; view < views + count; view++) {
        int place = view->corner + x * view->per_x + y * view->per_y;

        SG_UNROLL
        for (int i = 0; i < RUN; i++, place += SG_LANES * view->per_x) {
            const int ray = place >> FRACTION_BITS;
            const SgInts places = (place & ((1 << FRACTION_BITS) - 1)) + view->lanes;
            const SgInts index = places >> FRACTION_BITS;

            sums[i] += pick(view->values + ray, index) +
                       fractions_of(places) * pick(view->slopes + ray, index);
        }
    }
    memcpy(pixels, sums, sizeof sums);
}

static void back_project(uint8_t *memory, const SgSweepArgs *args, SgRect part, Scratch *scratch)
{
    const int run = RUN * SG_LANES, end = sg_first_view(args, args->first_step);
    const SgRect piece = {part.x, part.y, sg_divide_up(part.width, run) * run, part.height};

    for (int first = sg_first_view(args, args->first_step - 1); first < end; first += VIEWS) {
        const int count = sg_min(end - first, VIEWS);

        for (int i = 0; i < count; i++)
            list_corrections(memory, args, piece, first + i, &scratch->views[i]);
        for (int y = 0; y < piece.height; y++) {
            for (int x = 0; x < piece.width; x += run)
                correct_run(scratch->views, count, x, y, scratch->rows[y] + MARGIN + x);
        }
    }
}

/* sg_corrected_pixel(), in a form that compilers vectorize. */
static void store_corrected(uint8_t *memory, const SgSweepArgs *args, SgRect part, Scratch *scratch)
{
    const int side = args->slice.rect.width;
    const float least = args->least;

    for (int y = 0; y < part.height; y++) {
        float *row = scratch->rows[y] + MARGIN;

        for (int x = 0; x < WIDTH; x++) {
            const float value = row[x] > least ? row[x] : least;
            row[x] = ((x < part.width) & sg_is_in_circle(side, part.x + x, part.y + y)) ? value : 0;
        }
        memcpy(sg_at(memory, &args->slice, 0, part.x, part.y + y), row, part.width * sizeof *row);
    }
}

typedef struct {
    const float *first; /* from its margin on */
    int count, length, stride;
} Lines;

/* The rays whose first crosses line 0 at `place`, and the others `spacing` further on. */
SG_INLINE SgFloats sample_rays(Lines lines, float place, float spacing, float per_line)
{
    const SgInts lanes = lane_numbers() * to_fixed(spacing);
    const float lowest = -1 - spacing * (SG_LANES - 1), highest = (float)lines.length;
    const float slope = fabsf(per_line) > 1e-6F ? per_line : 1e-6F;
    const float enters = ((slope > 0 ? lowest : highest) - place) / slope;
    const float leaves = ((slope > 0 ? highest : lowest) - place) / slope;
    const int start = (int)CLAMP(enters, 0, (float)lines.count);
    const int end = (int)CLAMP(leaves + 1, 0, (float)lines.count), step = to_fixed(per_line);
    const float *line = lines.first + (gsize)start * lines.stride;
    SgFloats values = {0}, slopes = {0};

    for (int i = start, at = to_fixed(MARGIN + place + (float)start * per_line); i < end;
         i++, at += step, line += lines.stride) {
        const float *from = line + (at >> FRACTION_BITS);
        const SgInts places = (at & ((1 << FRACTION_BITS) - 1)) + lanes;
        const SgInts index = places >> FRACTION_BITS;
        const SgFloats left = pick_spread(from, index);

        values += left;
        slopes += fractions_of(places) * (pick_spread(from + 1, index) - left);
    }
    return values + slopes / FIXED_ONE;
}

static void project(const SgWorker *worker, const SgSweepArgs *args, SgRect part, int view)
{
    Scratch *scratch = worker->scratch;
    const SgShadow shadow = sg_shadow_of(worker->memory, args, part, view);
    const SgCrossing crossing = sg_crossing_of(shadow);
    const Lines lines =
        crossing.crosses_rows
            ? (Lines){scratch->rows[0], part.height, part.width, WIDTH + 2 * MARGIN}
            : (Lines){scratch->columns[0], part.width, part.height, HEIGHT + 2 * MARGIN};
    /* The rays are taken in the order in which they cross a line. */
    const int leftmost = crossing.per_ray > 0 ? 0 : shadow.rays - 1;
    const float spacing = fabsf(crossing.per_ray);
    const float place = crossing.start + (float)leftmost * crossing.per_ray;

    for (int i = 0; i < shadow.rays; i += SG_LANES)
        sg_store(scratch->samples + i,
                 sample_rays(lines, place + (float)i * spacing, spacing, crossing.per_line));

    const int end = sg_min(args->measured.rect.width - shadow.first_ray, shadow.rays);
    const float scale = spacing * SG_SUM_ONE, most = 2e9F;
    uint32_t *sums = sg_element(worker->memory, &args->sums, 0, 0, view);
    GMutex *lock = &worker->locks[view % SG_ROW_LOCKS].mutex;

    g_mutex_lock(lock);
    for (int i = sg_max(-shadow.first_ray, 0); i < end; i++) {
        const float sum = scratch->samples[ABS(i - leftmost)] * scale;
        sums[shadow.first_ray + i] += (int)CLAMP(sum + copysignf(0.5F, sum), -most, most);
    }
    g_mutex_unlock(lock);
}

void SG_VECTOR(sweep)(const SgWorker *worker, const SgCommand *command, SgRect part)
{
    const SgSweepArgs *args = &command->sweep;
    const int step = args->first_step;
    Scratch *scratch = worker->scratch;

    if (!sg_touches_circle(args->slice.rect.width, part))
        return;
    memset(scratch, 0, offsetof(Scratch, views));
    for (int y = 0; y < part.height; y++)
        memcpy(scratch->rows[y] + MARGIN,
               sg_at(worker->memory, &args->slice, 0, part.x, part.y + y),
               part.width * sizeof(float));
    if (step > 0) {
        back_project(worker->memory, args, part, scratch);
        store_corrected(worker->memory, args, part, scratch);
    }
    for (int x = 0; x < part.width; x++) {
        for (int y = 0; y < HEIGHT; y++)
            scratch->columns[x][MARGIN + y] = scratch->rows[y][MARGIN + x];
    }
    for (int view = sg_first_view(args, step); view < sg_first_view(args, step + 1); view++)
        project(worker, args, part, view);
}
