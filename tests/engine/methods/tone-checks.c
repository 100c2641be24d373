/* Denoising keeps colours and their edges, smooth ramps and faint stars. */
#include "tests/engine/checks.h"
#include "tests/support/color.h"
#include "tests/support/trial.h"

#include <math.h>

#define GAMMA 2.4

static void find_mean_color(const Picture *picture, SgRect rect, double rgb[3])
{
    for (int c = 0; c < 3; c++)
        rgb[c] = pow(picture_moments(picture, rect, c).mean, picture->format.is_linear ? 1 : GAMMA);
}

static void check_wide_gamut(const char *settings)
{
    const double colors[][3] = {{0.05, 0.6, 0.05}, {0.6, 0.03, 0.03}, {0.45, 0.3, 0.22}};

    /* The first pair of the formula's published test data. */
    g_assert_cmpfloat_with_epsilon(
        color_difference((double[]){50, 2.6772, -79.7751}, (double[]){50, 0, -82.7485}), 2.0425,
        1e-4);
    for (int is_linear = 0; is_linear < 2; is_linear++) {
        g_autoptr(Picture) noisy = picture_new(3 * 128, 128, 3, FALSE);

        noisy->format.is_linear = is_linear;
        for (int i = 0; i < 3 * 3 * 128 * 128; i++)
            picture_at(noisy, 0, 0)[i] =
                (float)pow(colors[i / 384 % 3][i % 3], is_linear ? 1 : 1 / GAMMA);
        picture_add_noise(noisy, picture_bounds(noisy), 10 * LEVEL, 1);

        g_autoptr(Picture) result = denoise(noisy, settings, "");
        for (int i = 0; i < 3; i++) {
            SgRect patch = {128 * i, 0, 128, 128};
            double rgb[3], before[3], after[3];

            find_mean_color(noisy, patch, rgb);
            color_to_lab(rgb, before);
            find_mean_color(result, patch, rgb);
            color_to_lab(rgb, after);
            g_assert_cmpfloat(color_difference(before, after), <, 1);
            /* sRGB's red, or its green, is still negative. */
            if (i < 2)
                g_assert_cmpfloat(MIN(1.6605 * rgb[0] - 0.5876 * rgb[1] - 0.0728 * rgb[2],
                                      -0.1246 * rgb[0] + 1.1329 * rgb[1] - 0.0083 * rgb[2]),
                                  <, 0);
            for (int c = 0; c < 3; c++)
                g_assert_cmpfloat(picture_moments(result, patch, c).deviation, <, 5 * LEVEL);
        }
    }
}

static void check_ramp(const char *settings)
{
    enum {
        WIDTH = 2048,
        HEIGHT = 256,
        BAND = 16
    };
    g_autoptr(Picture) ramp = picture_new(WIDTH, HEIGHT, 1, FALSE);
    g_autofree guint8 *is_used = g_malloc0(UINT16_MAX + 1);
    int distinct = 0;

    for (int x = 0; x < WIDTH; x++)
        picture_fill(ramp, (SgRect){x, 0, 1, HEIGHT}, 0.4F + 0.02F * (float)x / WIDTH);

    g_autoptr(Picture) noisy = picture_new_noisy(ramp, 2 * LEVEL, 1);
    g_autoptr(Picture) deep = picture_convert(noisy, SG_SAMPLE_U16);
    g_autoptr(Picture) deep_result = denoise(deep, settings, "");
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        uint16_t value = ((uint16_t *)deep_result->samples)[i];
        distinct += !is_used[value];
        is_used[value] = TRUE;
    }
    g_assert_cmpint(distinct, >, 500);
    for (SgRect band = {0, 0, BAND, HEIGHT}; band.x < WIDTH; band.x += BAND)
        g_assert_cmpfloat_with_epsilon(picture_moments(deep_result, band, 0).mean,
                                       picture_moments(ramp, band, 0).mean, 0.25 * LEVEL);

    g_autoptr(Picture) bytes = picture_convert(noisy, SG_SAMPLE_U8);
    g_autoptr(Picture) result = denoise(bytes, settings, "");
    g_assert_cmpfloat_with_epsilon(picture_moments(result, picture_bounds(ramp), 0).mean,
                                   picture_moments(bytes, picture_bounds(ramp), 0).mean,
                                   0.1 * LEVEL);
}

#define SKY 0.01F
#define SKY_NOISE 0.0005
#define STARS 200
#define STAR_CELL 32 /* each star has a square of its own, 20 of them in a row */
#define STAR_REACH 4

/* They rise from 5 to 50 deviations, in a scattered order. */
static SgRect star_box(int star)
{
    int cell = star * 37 % STARS;
    int x = cell % 20 * STAR_CELL + 8 + star * 7 % 16,
        y = cell / 20 * STAR_CELL + 8 + star * 5 % 16;
    return sg_rect_grow((SgRect){x, y, 1, 1}, STAR_REACH);
}

static Picture *new_night_sky(void)
{
    const double width = 2.5 / 2.3548; /* the deviation for a FWHM of 2.5 px */
    Picture *sky = picture_new(20 * STAR_CELL, STARS / 20 * STAR_CELL, 1, FALSE);

    sky->format.is_linear = TRUE;
    picture_fill(sky, picture_bounds(sky), SKY);
    for (int star = 0; star < STARS; star++) {
        SgRect box = star_box(star);
        double peak = SKY_NOISE * (5 + 45.0 * star / (STARS - 1));
        for (int k = 0; k < box.width * box.height; k++) {
            int dx = k % box.width - STAR_REACH, dy = k / box.width - STAR_REACH;
            *picture_at(sky, box.x + STAR_REACH + dx, box.y + STAR_REACH + dy) +=
                (float)(peak * exp(-(dx * dx + dy * dy) / (2 * width * width)));
        }
    }
    return sky;
}

static float brightest(const Picture *picture, SgRect rect)
{
    float most = 0;
    for (int k = 0; k < rect.width * rect.height; k++)
        most = MAX(most, *picture_at(picture, rect.x + k % rect.width, rect.y + k / rect.width));
    return most;
}

static void check_faint_stars(const char *settings)
{
    g_autoptr(Picture) clean = new_night_sky();
    g_autoptr(Picture) noisy = picture_new_noisy(clean, SKY_NOISE, 1);
    g_autoptr(Picture) result = denoise(noisy, settings, "");
    double flux = 0, true_flux = 0;
    int in_place = 0;

    for (int star = 0; star < STARS; star++) {
        SgRect box = star_box(star);
        in_place += brightest(result, box) == brightest(result, sg_rect_grow(box, 1 - STAR_REACH));
        if (star < 50) {
            flux += picture_moments(result, box, 0).mean - SKY;
            true_flux += picture_moments(clean, box, 0).mean - SKY;
        }
        picture_fill(result, box, SKY);
    }
    g_assert_cmpint(in_place, >=, STARS * 95 / 100);
    assert_between(flux / true_flux, 0.9, 1.1);
    g_assert_cmpfloat(picture_moments(result, picture_bounds(result), 0).deviation, <,
                      0.45 * SKY_NOISE);
    g_assert_cmpfloat(brightest(result, picture_bounds(result)), <, SKY + 5 * SKY_NOISE);
}

/* Both sides are equally bright, so only chroma shows where the edge is. */
static void check_color_edge(const char *settings)
{
    const int side = 96, edge = side / 2;
    const float step = 0.2F;
    g_autoptr(Picture) clean = picture_new(side, side, 3, FALSE);

    picture_fill(clean, picture_bounds(clean), 0.5F);
    for (int i = 0; i < edge * side; i++) {
        picture_at(clean, edge + i % edge, i / edge)[0] += step;
        picture_at(clean, edge + i % edge, i / edge)[2] -= step;
    }
    g_autoptr(Picture) noisy = picture_new_noisy(clean, 15 * LEVEL, 1);
    g_autoptr(Picture) result = denoise(noisy, settings, "");
    double kept = picture_moments(result, (SgRect){edge, 0, 1, side}, 0).mean -
                  picture_moments(result, (SgRect){edge - 1, 0, 1, side}, 0).mean;

    g_assert_cmpfloat(kept / step, >, strstr(settings, "adaptive") ? 0.6 : 0.8);
}

void add_tone_checks(const char *device)
{
    add_for_each_method("tones/wide-gamut", device, check_wide_gamut);
    add_for_each_method("tones/color-edge", device, check_color_edge);
    add_for_methods(QUICK_METHODS, "tones/ramp", device, check_ramp);
    add_for_each_method("tones/faint-stars", device, check_faint_stars);
}
