/* The weights tell how the noise differs from place to place, and the frames' differences how much
 * of it there is. What all frames have alike is detail, even if it looks like noise in one of them.
 * Only if they differ far less than one frame's noise suggests, in colour too, as where a video
 * codec has carried noise over, is the mean measured again. */
#include "engine/stack/noise.h"

#include "base/allocate.h"
#include "base/share.h"
#include "engine/run/measure.h"
#include "engine/stack/align/image.h"

#include <math.h>
#include <string.h>

#define MOST_CELLS (1 << 21)
#define CELL_NANOSECONDS 10
#define TYPICAL_SAMPLES 4093
#define UNUSUAL_VARIANCE 1.5F /* times the typical one */
#define LEAST_DIFFERING 0.3F
#define LEAST_COLOR 0.3  /* of the luminance noise, for colour noise to be more than rounding */
#define LEAST_SCALE 0.5F /* of the variance */
#define BARELY_MERGED 0.9F
/* Interpolation smooths the noise a little. Far less than the weights foretell is a mismeasurement.
 */
#define LEAST_MEASURED 0.6F

typedef struct {
    const SgMean *mean;
    SgResidual residual;
    float *variances;
    float typical;
} Grid;

static void fill_rows(int first, int end, gpointer data)
{
    const Grid *grid = data;
    const SgLayer *layer = &grid->mean->layer;
    const int side = grid->residual.cell_px;
    const gsize pixel_bytes = sg_pixel_bytes(layer->format);

    for (int y = first; y < end; y++) {
        const guint8 *rows[] = {
            sg_mean_pixel(grid->mean, 0, MIN(y * side + side / 4, layer->height - 1)),
            sg_mean_pixel(grid->mean, 0, MIN(y * side + side * 3 / 4, layer->height - 1))};

        for (int x = 0; x < grid->residual.columns; x++) {
            float sum = 0, count = 0;

            for (int k = 0; k < 4; k++) {
                const int column = MIN(x * side + side * (1 + k % 2 * 2) / 4, layer->width - 1);
                const float variance =
                    sg_mean_variance(layer->format, rows[k / 2] + column * pixel_bytes);

                sum += variance;
                count += variance > 0 ? 1 : 0;
            }
            grid->variances[(gsize)y * grid->residual.columns + x] = sum / MAX(count, 1);
        }
    }
}

/* Also gives it to the cells that have no pixel. */
static float find_typical(float *variances, gsize count)
{
    float samples[TYPICAL_SAMPLES];
    gsize known = 0;

    for (gsize i = 0; i < TYPICAL_SAMPLES; i++) {
        samples[known] = variances[(guint64)i * count / TYPICAL_SAMPLES];
        known += samples[known] > 0;
    }

    const float typical = known > 0 ? sg_quantile(samples, known, 0.5F) : 1;
    for (gsize i = 0; i < count; i++)
        variances[i] = variances[i] > 0 ? MIN(variances[i], 1) : typical;
    return typical;
}

/* Places where fewer frames counted are made transparent, which hides them from the measurement. */
static void read_typical(SgRect rect, void *pixels, gsize stride_bytes, gpointer data)
{
    const Grid *grid = data;
    const SgLayer *layer = &grid->mean->layer;
    const gsize pixel_bytes = sg_pixel_bytes(layer->format);

    layer->read(rect, pixels, stride_bytes, layer->user_data);
    for (int y = 0; y < rect.height; y++) {
        guint8 *pixel = (guint8 *)pixels + y * stride_bytes;

        for (int x = 0; x < rect.width; x++, pixel += pixel_bytes) {
            if (sg_mean_variance(layer->format, pixel) > UNUSUAL_VARIANCE * grid->typical)
                memset(pixel + pixel_bytes - sg_sample_bytes(layer->format.type), 0,
                       sg_sample_bytes(layer->format.type));
        }
    }
}

static void scale_levels(SgProfile *profile, float factor)
{
    for (int c = 0; c < SG_MAX_COLORS; c++) {
        profile->typical_deviation[c] *= factor;
        for (int i = 0; i < SG_MAX_LEVEL_POINTS; i++) {
            profile->levels.deviation[c][i] *= factor;
            profile->network.levels.deviation[c][i] *= factor;
        }
    }
}

/* Scales the mean's own profile to one frame. The gains then give the level that was measured where
 * the weights are typical, and the reference's where only that counted. */
static gboolean measure_again(Grid *grid, const SgProfile *single, SgProfile *noise, GError **error)
{
    const SgLayer *mean = &grid->mean->layer;
    const SgLayer typical = {mean->width, mean->height, mean->format, read_typical, grid};
    g_auto(SgSettings) automatic;
    SgProfile own;

    sg_settings_init(&automatic);
    if (!sg_profile_obtain(&own, &automatic, &typical, error))
        return FALSE;

    const float ratio = sg_profile_ratio(&own, single), left = MIN(ratio * ratio, 1);
    if (left < LEAST_MEASURED * grid->typical)
        return TRUE;
    *noise = own;
    scale_levels(noise, 1 / sqrtf(left));
    noise->gains.shared_variance = (left - grid->typical) / (1 - grid->typical);
    return TRUE;
}

/* Texture has little colour. So if all of the colour noise differs, none of the noise is shared. */
static gboolean may_share_noise(const SgStackResult *result)
{
    const SgProfile *pair = &result->merged.noise;
    const double color = sg_profile_color_noise(pair);

    return result->differing < LEAST_DIFFERING &&
           !(result->pair_share > 0 && color > LEAST_COLOR * sg_profile_luminance_noise(pair) &&
             color > sqrtf(LEAST_DIFFERING) * sg_profile_color_noise(&result->own_noise));
}

gboolean sg_stack_result_measure_noise(SgStackResult *result, GError **error)
{
    static gint serial;
    const SgMean *mean = &result->mean;
    SgProfile *noise = &result->merged.noise;
    const SgRect bounds = {0, 0, mean->layer.width, mean->layer.height};
    int side = 2;

    while (sg_rect_area(sg_rect_divide(bounds, side)) > MOST_CELLS)
        side *= 2;

    const SgRect cells = sg_rect_divide(bounds, side);
    float *variances = result->variances =
        sg_allocate(sg_rect_area(cells) * sizeof *variances, error);
    Grid grid = {mean,
                 {variances, cells.width, cells.height, side, g_atomic_int_add(&serial, 1)},
                 .variances = variances};
    if (!variances)
        return FALSE;
    sg_share(cells.height, (gsize)CELL_NANOSECONDS * cells.width, fill_rows, &grid);
    grid.typical = find_typical(variances, sg_rect_area(cells));

    const gboolean may_be_shared = may_share_noise(result);
    const float share = result->differing / (result->pair_share > 0 ? result->pair_share : 1);
    if (!may_be_shared || result->pair_share > 0)
        scale_levels(noise, sqrtf(CLAMP(share, LEAST_SCALE, 1)));
    if (may_be_shared && grid.typical < BARELY_MERGED &&
        !measure_again(&grid, &result->own_noise, noise, error))
        return FALSE;
    noise->gains.residual = grid.residual;
    return TRUE;
}
