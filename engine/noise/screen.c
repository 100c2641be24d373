/* Noise and ordinary pictures differ ever more from themselves as they are shifted. A pattern comes
 * back: at some shift it differs far less than at half that shift. */
#include "engine/noise/screen.h"

#include "stages/pixel-math.h"

#define SIDE 64      /* of the part of a window that is looked at */
#define MAX_SHIFT 16 /* the longest period that is sure to be found */
#define COLUMNS (SIDE - 2 * MAX_SHIFT)
#define ROW_STEP 3
#define MAX_WINDOWS 16

/* A screen with a third of its contrast in noise gives this; noise 4 px wide gives about 0.7. */
#define RETURN_RATIO 0.3F

G_STATIC_ASSERT(SG_SAMPLE_WINDOW >= SIDE);

typedef float Luma[SIDE][SIDE];

static gboolean load_luma(const SgSampleWindow *window, SgFormat format, Luma luma)
{
    if (MIN(window->width, window->height) < SIDE)
        return FALSE;
    for (int i = 0; i < SIDE * SIDE; i++) {
        const int x = i % SIDE, y = i / SIDE;
        float opponent[SG_MAX_COLORS];

        if (!sg_load_opponent(window->pixels + sg_pixel_bytes(format) * (y * window->width + x),
                              format, opponent))
            return FALSE;
        luma[y][x] = opponent[0];
    }
    return TRUE;
}

static float difference_at(Luma luma, int dx, int dy)
{
    float columns[COLUMNS] = {0}, sum = 0;

    for (int y = 0; y < SIDE - MAX_SHIFT; y += ROW_STEP) {
        const float *own = &luma[y][MAX_SHIFT], *other = &luma[y + dy][MAX_SHIFT + dx];
        for (int x = 0; x < COLUMNS; x++)
            columns[x] += (other[x] - own[x]) * (other[x] - own[x]);
    }
    for (int x = 0; x < COLUMNS; x++)
        sum += columns[x];
    return sum;
}

static gboolean is_periodic(Luma luma)
{
    for (int dy = 0; dy <= MAX_SHIFT / 2; dy++) {
        for (int dx = dy ? -MAX_SHIFT / 2 : 1; dx <= MAX_SHIFT / 2; dx++) {
            if (difference_at(luma, 2 * dx, 2 * dy) < RETURN_RATIO * difference_at(luma, dx, dy))
                return TRUE;
        }
    }
    return FALSE;
}

gboolean sg_is_screened(const SgSample *sample)
{
    const int count = MIN(sample->count, MAX_WINDOWS);
    int periodic = 0, others = 0;
    Luma luma;

    for (int i = 0; i < count && others <= count / 2; i++) {
        if (!load_luma(&sample->windows[i * sample->count / count], sample->format, luma))
            continue;
        if (is_periodic(luma))
            periodic++;
        else
            others++;
    }
    return periodic > others;
}
