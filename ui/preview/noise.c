#include "ui/preview/noise.h"

#include "base/error.h"
#include "base/i18n.h"
#include "stages/pixel-math.h"

#define SQUARE_PX 24
#define MOST_SQUARES 8        /* across, and down */
#define MOST_EVEN_SPREAD 1.25 /* times the noise: texture of up to 3/4 of it, in quadrature */
/* Colour noise is blotchy, and JPEG hides some of it from the measurement. */
#define MOST_COLOR_SPREAD 2.0

typedef struct {
    const SgLayer *layer;
    SgRect area;
} Crop;

static void read_crop(SgRect rect, void *pixels, gsize stride_bytes, gpointer user_data)
{
    const Crop *crop = user_data;

    rect.x += crop->area.x;
    rect.y += crop->area.y;
    crop->layer->read(rect, pixels, stride_bytes, crop->layer->user_data);
}

/* Of one channel about its best-fitting plane. NaN if a pixel is missing. */
static double variance_about_slope(const guint8 *pixels, SgFormat format, int channel)
{
    const double count = SQUARE_PX * SQUARE_PX, middle = (SQUARE_PX - 1) / 2.0;
    double sum = 0, squares = 0, across = 0, down = 0;

    for (int y = 0; y < SQUARE_PX; y++) {
        for (int x = 0; x < SQUARE_PX; x++, pixels += sg_pixel_bytes(format)) {
            float opponent[SG_MAX_COLORS];
            const double value =
                sg_load_opponent(pixels, format, opponent) ? opponent[channel] : NAN;

            sum += value / count;
            squares += value * value / count;
            across += value * (x - middle) / count;
            down += value * (y - middle) / count;
        }
    }
    return squares - sum * sum - (across * across + down * down) * 12 / (count - 1);
}

/* The noise is measured in the area's flattest blocks, so edges and texture raise only this. */
static double measure_spread(const SgLayer *area, int channel)
{
    const int columns = MIN(sg_divide_up(area->width, SQUARE_PX - 1), MOST_SQUARES);
    const int rows = MIN(sg_divide_up(area->height, SQUARE_PX - 1), MOST_SQUARES);
    const gsize row_bytes = (gsize)SQUARE_PX * sg_pixel_bytes(area->format);
    g_autofree guint8 *pixels = g_malloc(SQUARE_PX * row_bytes);
    double sum = 0;
    int count = 0;

    for (int i = 0; i < columns * rows; i++) {
        area->read((SgRect){(area->width - SQUARE_PX) * (i % columns) / (columns - 1),
                            (area->height - SQUARE_PX) * (i / columns) / (rows - 1), SQUARE_PX,
                            SQUARE_PX},
                   pixels, row_bytes, area->user_data);
        const double variance = variance_about_slope(pixels, area->format, channel);

        sum += variance > 0 ? variance : 0;
        count += variance > 0;
    }
    return sqrt(sum / MAX(count, 1));
}

static gboolean is_even(const SgLayer *area, const SgProfile *profile)
{
    const float *noise = profile->typical_deviation;

    for (int c = 1; c < profile->colors; c++) {
        if (measure_spread(area, c) > MOST_COLOR_SPREAD * MAX(noise[c], noise[0]))
            return FALSE;
    }
    return measure_spread(area, 0) <= MOST_EVEN_SPREAD * noise[0];
}

gboolean sg_noise_measure_area(SgArea *area, const SgLayer *layer, GError **error)
{
    SgProfile *profile = &area->profile;
    Crop crop = {layer, sg_rect_intersect(area->rect, (SgRect){0, 0, layer->width, layer->height})};
    SgLayer cropped = {crop.area.width, crop.area.height, layer->format, read_crop, &crop};

    if (MIN(cropped.width, cropped.height) < SG_MIN_AREA_PX) {
        g_set_error(error, SG_ERROR, SG_ERROR_PROFILE,
                    _("That area is too small to measure. Mark at least %d by %d pixels."),
                    SG_MIN_AREA_PX, SG_MIN_AREA_PX);
        return FALSE;
    }
    if (!sg_profile_measure_even(profile, &cropped, error))
        return FALSE;
    area->is_even = is_even(&cropped, profile);
    if (sg_profile_luminance_noise(profile) + sg_profile_color_noise(profile) > 0)
        return TRUE;
    g_set_error_literal(error, SG_ERROR, SG_ERROR_PROFILE,
                        _("That area shows no noise. Mark one that is not pure black, pure white "
                          "or transparent."));
    return FALSE;
}
