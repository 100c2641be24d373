/* BM3D's collaborative filter. In the 2D transforms a vector is one row of a patch, or of two
 * abreast. Each thread adds into sums of its own, and merges them once per part; they are integers,
 * so the order does not matter. */
#include "fallback/vector.h"

#include "stages/patch-math.h"

typedef float Row __attribute__((vector_size(4 * SG_PATCH)));
typedef float UnalignedRow __attribute__((vector_size(4 * SG_PATCH), aligned(4)));
typedef uint32_t UnalignedSums __attribute__((vector_size(4 * SG_PATCH), aligned(4)));

/* SHUFFLE takes the indices of one patch's rows, and treats each patch alike. */
#if SG_LANES > SG_PATCH
#define ABREAST 2
#define LEFT(i) ((i) + (i) / SG_PATCH * SG_PATCH)
#define RIGHT(i) (LEFT(i) + SG_PATCH)
#define EACH(f, a, b, c, d, e, g, h, i) f(a), f(b), f(c), f(d), f(e), f(g), f(h), f(i)
#define SHUFFLE(a, b, ...)                                                                         \
    __builtin_shufflevector(a, b, EACH(LEFT, __VA_ARGS__), EACH(RIGHT, __VA_ARGS__))
#define JOIN(left, right) _mm512_insertf32x8(_mm512_castps256_ps512(left), right, 1)
#define ROW_OF(v, patch) ((patch) ? _mm512_extractf32x8_ps(v, 1) : _mm512_castps512_ps256(v))
#else
#define ABREAST 1
#define SHUFFLE __builtin_shufflevector
#define JOIN(left, right) (left)
#define ROW_OF(v, patch) (v)
#endif

typedef float SgLane __attribute__((vector_size(4 * SG_PATCH * ABREAST)));
typedef int32_t LaneInts __attribute__((vector_size(sizeof(SgLane))));
#include "stages/transforms.h"

#define SPAN(references) (SG_MAX_REACH + ((references) - 8) * SG_MAX_STEP)
#define STRIDE (SG_PADDED(SPAN(SG_PATCH_PART_WIDTH)) | SG_MAX_LANES) /* an odd number of lines */
#define ROWS SPAN(SG_PATCH_PART_HEIGHT)
#define ROWS_PER_LOCK 8

/* Spectra lie transposed: by horizontal frequency, with the vertical one across the lanes. */
#define VECTORS (SG_PATCH_AREA / SG_LANES)
typedef union {
    Row rows[SG_PATCH];
    SgFloats vectors[VECTORS];
} Stack[SG_MAX_GROUP];

/* How far apart two patches of a group can be, with both signs. */
#define GAPS (4 * SG_MAX_RADIUS + 1)

typedef struct {
    _Alignas(SG_CACHE_LINE) uint32_t removed[ROWS * STRIDE];
    _Alignas(SG_CACHE_LINE) uint32_t weights[ROWS * STRIDE];
    float noisy[ROWS * STRIDE], pilot[ROWS * STRIDE];
    Stack spectra, pilot_spectra;
    SgLane window[SG_PATCH];
    uint16_t covariance_indices[GAPS * GAPS];
} Scratch;
G_STATIC_ASSERT(sizeof(Scratch) <= SG_SCRATCH_BYTES);

SG_INLINE void transpose(SgLane v[SG_PATCH])
{
    SgLane pairs[SG_PATCH], quads[SG_PATCH];

    SG_UNROLL
    for (int i = 0; i < SG_PATCH; i += 2) {
        pairs[i] = SHUFFLE(v[i], v[i + 1], 0, 8, 1, 9, 4, 12, 5, 13);
        pairs[i + 1] = SHUFFLE(v[i], v[i + 1], 2, 10, 3, 11, 6, 14, 7, 15);
    }
    SG_UNROLL
    for (int i = 0; i < SG_PATCH; i += 2) {
        int from = i / 4 * 4 + i / 2 % 2;
        quads[i] = SHUFFLE(pairs[from], pairs[from + 2], 0, 1, 8, 9, 4, 5, 12, 13);
        quads[i + 1] = SHUFFLE(pairs[from], pairs[from + 2], 2, 3, 10, 11, 6, 7, 14, 15);
    }
    SG_UNROLL
    for (int i = 0; i < SG_PATCH / 2; i++) {
        v[i] = SHUFFLE(quads[i], quads[i + 4], 0, 1, 2, 3, 8, 9, 10, 11);
        v[i + 4] = SHUFFLE(quads[i], quads[i + 4], 4, 5, 6, 7, 12, 13, 14, 15);
    }
}

SG_INLINE void load_spectra(const float *window, const int *corners, int size, SgBasis basis,
                            Stack spectra)
{
    for (int g = 0; g < size; g += ABREAST) {
        SgLane v[SG_PATCH];
        SG_UNROLL
        for (int y = 0; y < SG_PATCH; y++)
            v[y] = JOIN(*(const UnalignedRow *)&window[corners[g] + y * STRIDE],
                        *(const UnalignedRow *)&window[corners[g + 1] + y * STRIDE]);
        sg_transform(basis, v);
        transpose(v);
        sg_transform(basis, v);
        SG_UNROLL
        for (int k = 0; k < ABREAST * SG_PATCH; k++)
            spectra[g + k / SG_PATCH].rows[k % SG_PATCH] = ROW_OF(v[k % SG_PATCH], k / SG_PATCH);
    }
}

SG_INLINE void walsh(SgFloats *v, int size){SG_WALSH(SgFloats, v, size)}

/* The product of a Walsh function at two patches is that function at their exclusive or. So summing
 * the covariances by that and transforming gives every function's variance. */
SG_INLINE void sum_covariances(const Scratch *scratch, const float *covariances,
                               const SgMatch *matches, int size, Stack sums)
{
    int places[SG_MAX_GROUP];

    for (int g = 0; g < size; g++)
        places[g] = matches[g].dy * GAPS + matches[g].dx;
    for (int k = 0; k < VECTORS; k++)
        sums[0].vectors[k] = ((const SgFloats *)covariances)[k] * ((float)size / 2);
    for (int mask = 1; mask < size; mask++) {
        SgFloats sum[VECTORS];
        int low_bits = (mask & -mask) - 1;
        SG_UNROLL
        for (int pair = 0; pair < size / 2; pair++) {
            int first = (pair & low_bits) | (pair & ~low_bits) << 1;
            int gap = GAPS * GAPS / 2 + places[first] - places[first ^ mask];
            const SgFloats *terms =
                (const SgFloats *)&covariances[scratch->covariance_indices[gap]];
            SG_UNROLL
            for (int k = 0; k < VECTORS; k++)
                sum[k] = pair ? sum[k] + terms[k] : terms[k];
        }
        SG_UNROLL
        for (int k = 0; k < VECTORS; k++)
            sums[mask].vectors[k] = sum[k];
    }
}

/* By halves, since the rest of the group's work waits for it. */
SG_INLINE float sum_lanes(SgFloats v)
{
    typedef float Four __attribute__((vector_size(16)));
    union {
        SgFloats all;
        Four fours[SG_LANES / 4];
    } lanes = {v};
    Four sum = lanes.fours[0];

    for (int i = 1; i < SG_LANES / 4; i++)
        sum += lanes.fours[i];
    return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

/* Leaves in `spectra` what is removed, times `size`. Returns the variance that is kept. */
SG_INLINE float shrink(Scratch *scratch, const float *covariances, const SgMatch *matches,
                       float threshold, int size, gboolean wiener)
{
    Stack sums; /* transformed, they are the variances times size / 2 */
    SgFloats kept[2] = {0};
    SgInts may_be_noise = ~(SgInts){~0}; /* the group's mean never is */

    sum_covariances(scratch, covariances, matches, size, sums);
    for (int k = 0; k < VECTORS; k++, may_be_noise = ~(SgInts){0}) {
        SgFloats variances[SG_MAX_GROUP], pilot[SG_MAX_GROUP], noisy[SG_MAX_GROUP];
        SgInts least = (SgInts)(SG_MIN_VARIANCE_SHARE * sums[0].vectors[k]);

        SG_UNROLL
        for (int g = 0; g < size; g++) {
            variances[g] = sums[g].vectors[k];
            noisy[g] = scratch->spectra[g].vectors[k];
            pilot[g] = wiener ? scratch->pilot_spectra[g].vectors[k] : noisy[g];
        }
        walsh(variances, size);
        walsh(pilot, size);
        walsh(noisy, size);
        SG_UNROLL
        for (int g = 0; g < size; g++) {
            /* Against a positive bound, floats order like their bits. */
            SgFloats variance = (SgFloats)sg_greater((SgInts)variances[g], least);
            SgFloats signal = pilot[g] * pilot[g], noise = 2 * threshold * variance;
            SgInts loss = wiener ? (SgInts)(noise / (signal + noise)) : signal <= noise;

            if (g == 0)
                loss &= may_be_noise;
            if (wiener) {
                kept[g % 2] += (1 - (SgFloats)loss) * (1 - (SgFloats)loss) * variance;
                noisy[g] *= (SgFloats)loss;
            } else {
                kept[g % 2] += (SgFloats)((SgInts)variance & ~loss);
                noisy[g] = (SgFloats)((SgInts)noisy[g] & loss);
            }
        }
        walsh(noisy, size);
        SG_UNROLL
        for (int g = 0; g < size; g++)
            scratch->spectra[g].vectors[k] = noisy[g];
    }
    return sum_lanes(kept[0] + kept[1]) * 2 / (float)size;
}

SG_INLINE void add_patches(Scratch *scratch, const int *corners, int size, SgBasis basis,
                           uint32_t weight, float scale)
{
    SgLane window[SG_PATCH];

    for (int y = 0; y < SG_PATCH; y++)
        window[y] = scratch->window[y] * scale;
    for (int g = 0; g < size; g += ABREAST) {
        SgLane v[SG_PATCH];
        SG_UNROLL
        for (int u = 0; u < SG_PATCH; u++)
            v[u] = JOIN(scratch->spectra[g].rows[u], scratch->spectra[g + 1].rows[u]);
        sg_inverse_transform(basis, v);
        transpose(v);
        sg_inverse_transform(basis, v);
        SG_UNROLL
        for (int y = 0; y < SG_PATCH; y++)
            v[y] = (SgLane) __builtin_convertvector(v[y] * window[y], LaneInts);
        SG_UNROLL
        for (int patch = 0; patch < ABREAST; patch++) {
            const int corner = corners[g + patch];
            SG_UNROLL
            for (int y = 0; y < SG_PATCH; y++)
                *(UnalignedSums *)&scratch->removed[corner + y * STRIDE] +=
                    (UnalignedSums)ROW_OF(v[y], patch);
            scratch->weights[corner] += weight;
        }
    }
}

SG_INLINE void filter_group(const SgWorker *worker, const SgFilterArgs *args, SgRect window, int c,
                            int i, int j, int size, gboolean wiener)
{
    Scratch *scratch = worker->scratch;
    const SgMatch *matches = sg_group_at(worker->memory, &args->grid, i, j);
    const float *covariances = sg_covariances(worker->memory, args, c);
    float deviation = *sg_at(worker->memory, &args->noise_map, c, i, j);
    SgBasis basis = sg_pass_basis(wiener);
    int corners[SG_MAX_GROUP];

    if (deviation <= 0)
        return;
    for (int g = 0; g < size; g++)
        corners[g] = (j * args->grid.step + matches[g].dy - window.y) * STRIDE +
                     i * args->grid.step + matches[g].dx - window.x;
    load_spectra(scratch->noisy, corners, size, basis, scratch->spectra);
    if (wiener)
        load_spectra(scratch->pilot, corners, size, basis, scratch->pilot_spectra);

    float threshold = args->variance_factor * deviation * deviation;
    float kept = shrink(scratch, covariances, matches, threshold, size, wiener);
    uint32_t weight = sg_group_weight(kept, covariances[0], deviation, args->unit[c]);
    add_patches(scratch, corners, size, basis, weight,
                sg_removed_scale(weight, args->unit[c]) / (float)size);
}

/* The compiler makes a version for each size and pass. */
static void filter_any_group(const SgWorker *worker, const SgFilterArgs *args, SgRect window, int c,
                             int i, int j)
{
    if (args->grid.group == SG_MAX_GROUP && args->wiener)
        filter_group(worker, args, window, c, i, j, SG_MAX_GROUP, TRUE);
    else if (args->grid.group == SG_MAX_GROUP)
        filter_group(worker, args, window, c, i, j, SG_MAX_GROUP, FALSE);
    else if (args->wiener)
        filter_group(worker, args, window, c, i, j, SG_MAX_GROUP / 2, TRUE);
    else
        filter_group(worker, args, window, c, i, j, SG_MAX_GROUP / 2, FALSE);
}

static void merge(const SgWorker *worker, const uint32_t *own, SgRect window, const SgPlanes *sums,
                  int channel)
{
    SgRect rect = sg_rect_intersect(window, sums->rect);

    for (int y = rect.y; y < sg_rect_bottom(rect) && rect.width > 0;) {
        int band = (y - sums->rect.y) / ROWS_PER_LOCK;
        int end = MIN(sums->rect.y + (band + 1) * ROWS_PER_LOCK, sg_rect_bottom(rect));
        GMutex *mutex = &worker->locks[band % SG_ROW_LOCKS].mutex;

        g_mutex_lock(mutex);
        for (; y < end; y++) {
            const uint32_t *restrict from = &own[(y - window.y) * STRIDE + rect.x - window.x];
            uint32_t *restrict to = sg_element(worker->memory, sums, channel, rect.x, y);
            for (int x = 0; x < rect.width; x++)
                to[x] += from[x];
        }
        g_mutex_unlock(mutex);
    }
}

static void prefetch_row(uint8_t *memory, const SgPlanes *planes, int channel, SgRect window, int y)
{
    SgRect row = sg_rect_intersect((SgRect){window.x, window.y + y, window.width, 1}, planes->rect);

    if (y >= window.height || row.height == 0 || channel == planes->channels)
        return;
    for (int x = row.x; x < sg_rect_right(row); x += SG_CACHE_LINE / sizeof(float))
        __builtin_prefetch(sg_element(memory, planes, channel, x, row.y), 0, 2);
}

/* Rows are too short for the processor to foresee. So each group asks for one that merging, or the
 * next channel, will need. */
static void prefetch(uint8_t *memory, const SgFilterArgs *args, int c, SgRect window, int group)
{
    const SgPlanes *planes[] = {&args->removed, &args->weights, &args->noisy};
    const int which = group % 3;

    prefetch_row(memory, planes[which], c + (which == 2), window, group / 3);
}

void SG_VECTOR(filter)(const SgWorker *worker, const SgCommand *command, SgRect part)
{
    const SgFilterArgs *args = &command->filter;
    SgRect window = sg_patch_reach(&args->grid, part);
    const int gap = 2 * args->grid.radius;
    gsize sum_bytes = sizeof(uint32_t) * STRIDE * window.height;
    Scratch *scratch = worker->scratch;

    for (int y = 0; y < SG_PATCH; y++) {
        for (int x = 0; x < ABREAST * SG_PATCH; x++)
            scratch->window[y][x] = sg_window(y) * sg_window(x % SG_PATCH);
    }
    for (int dy = -gap; dy <= gap; dy++) {
        for (int dx = -gap; dx <= gap; dx++)
            scratch->covariance_indices[GAPS * GAPS / 2 + dy * GAPS + dx] =
                sg_covariance_index(dy, dx);
    }
    for (int c = 0; c < args->noisy.channels; c++) {
        sg_copy_window(worker->memory, &args->noisy, c, window, scratch->noisy, STRIDE);
        if (args->wiener)
            sg_copy_window(worker->memory, &args->pilot, c, window, scratch->pilot, STRIDE);
        memset(scratch->removed, 0, sum_bytes);
        memset(scratch->weights, 0, sum_bytes);
        for (int j = part.y, group = 0; j < sg_rect_bottom(part); j++) {
            for (int i = part.x; i < sg_rect_right(part); i++) {
                prefetch(worker->memory, args, c, window, group++);
                filter_any_group(worker, args, window, c, i, j);
            }
        }
        merge(worker, scratch->removed, window, &args->removed, c);
        merge(worker, scratch->weights, window, &args->weights, c);
    }
}
