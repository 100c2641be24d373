#include "ui/preview/survey.h"

#include "stages/pixel-math.h"

#define GRID_SIDE 7 /* cells that are looked at, across and down */
#define SPOT_PX 8   /* finer than this is noise, and coarser is detail */
#define SPOTS (SG_CELL_PX / SPOT_PX)
#define STRETCHED_MEDIAN 0.3F /* a dark grey, on which a sky shows its noise and its stars */

typedef struct {
    float mean, noise; /* both NaN if a pixel is missing */
} Spot;

static float brightness_at(const SgCell *cell, int x, int y)
{
    gsize offset = (gsize)(y * cell->width + x) * sg_pixel_bytes(cell->format);
    float opponent[SG_MAX_COLORS];

    if (!sg_load_opponent((const guint8 *)cell->data + offset, cell->format, opponent))
        return NAN;
    return sg_brightness(opponent[0], cell->format.colors);
}

/* From every other pixel, which is enough, and which sees coarse noise too. */
static Spot measure_spot(const SgCell *cell, int left, int top, GArray *values)
{
    const int half = SPOT_PX / 2;
    Spot spot = {0, 0};

    for (int i = 0; i < 4; i++) {
        int x = left + i % 2 * half, y = top + i / 2 * half;
        float a = brightness_at(cell, x, y), b = brightness_at(cell, x + 2, y);
        float c = brightness_at(cell, x, y + 2), d = brightness_at(cell, x + 2, y + 2);

        spot.mean += (a + b + c + d) / 16;
        spot.noise += fabsf(a - b - c + d) / 8;
        if (!isnan(a))
            g_array_append_val(values, a);
    }
    return spot;
}

static int compare_floats(gconstpointer a, gconstpointer b)
{
    float first = *(const float *)a, second = *(const float *)b;
    return (first > second) - (first < second);
}

/* Of sorted values; 0 if there are none. */
static float quantile(const GArray *values, double share)
{
    return values->len ? g_array_index(values, float, (guint)(share * (values->len - 1))) : 0;
}

static double selected_share(const SgCell *cell)
{
    double sum = 0;

    if (!cell->selection)
        return 1;
    for (int i = 0; i < cell->width * cell->height; i++)
        sum += cell->selection[i];
    return sum / (SG_CELL_PX * SG_CELL_PX);
}

/* The noise of the quietest spots, times the steps between spots that noise cannot explain. */
static double score_cell(const SgCell *cell, GArray *values)
{
    g_autoptr(GArray) noises = g_array_new(FALSE, FALSE, sizeof(float));
    float above[SPOTS] = {0}, steps = 0;

    for (int row = 0; row < cell->height / SPOT_PX; row++) {
        for (int column = 0; column < cell->width / SPOT_PX; column++) {
            Spot spot = measure_spot(cell, column * SPOT_PX, row * SPOT_PX, values);

            if (row > 0 && column > 0) {
                float step =
                    fabsf(spot.mean - above[column]) + fabsf(spot.mean - above[column - 1]);
                steps += step > 2 * spot.noise ? step - 2 * spot.noise : 0;
            }
            above[column] = spot.mean;
            if (!isnan(spot.noise))
                g_array_append_val(noises, spot.noise);
        }
    }
    g_array_sort(noises, compare_floats);
    return sqrt((double)quantile(noises, 0.25) * steps) * selected_share(cell);
}

SgSurvey sg_survey(const SgSubject *subject)
{
    const SgRect bounds = subject->bounds, cells = sg_rect_divide(bounds, SG_CELL_PX);
    const int columns = MIN(cells.width, GRID_SIDE), rows = MIN(cells.height, GRID_SIDE);
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(float));
    SgSurvey survey = {.x = bounds.x + bounds.width / 2, .y = bounds.y + bounds.height / 2};
    double best = 0;

    for (int i = 0; i < columns * rows; i++) {
        const int across = i % columns, down = i / columns;
        double x = (across + 0.5) / columns, y = (down + 0.5) / rows;
        int column = cells.x + (int)(x * cells.width), row = cells.y + (int)(y * cells.height);
        g_autoptr(SgCell) cell = sg_cell_read_original(subject, 0, column, row);
        /* The subject of a photo is seldom in a corner. */
        double score = score_cell(cell, values) * (1 - hypot(x - 0.5, y - 0.5));

        if (score > best) {
            best = score;
            survey.x = column * SG_CELL_PX + cell->width / 2;
            survey.y = row * SG_CELL_PX + cell->height / 2;
        }
    }
    g_array_sort(values, compare_floats);
    survey.median = quantile(values, 0.5);
    survey.black = quantile(values, 0.001);
    survey.white = quantile(values, 1);
    return survey;
}

/* The rational curve through (black, 0), (median, STRETCHED_MEDIAN) and (white, 1). */
float sg_survey_stretch(const SgSurvey *survey, float value)
{
    const float range = MAX(survey->white - survey->black, 1e-12F);
    float x = sg_clamp((value - survey->black) / range, 0, 1);
    float median = sg_clamp((survey->median - survey->black) / range, 1e-5F, STRETCHED_MEDIAN);
    float gain = STRETCHED_MEDIAN * (1 - median) / (median * (1 - STRETCHED_MEDIAN));

    return gain * x / (1 + (gain - 1) * x);
}
