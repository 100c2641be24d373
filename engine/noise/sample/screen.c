/* Noise and ordinary pictures differ ever more from themselves as they are shifted. A pattern comes
 * back: at some shift it differs far less than at half that shift. */
#include "engine/noise/sample/screen.h"

#include "stages/pixel-math.h"

#define SIDE 64      /* of the part of a window that is looked at */
#define MAX_SHIFT 16 /* the longest period that is sure to be found */
#define COLUMNS (SIDE - 2 * MAX_SHIFT)
#define ROW_STEP 3
#define MAX_WINDOWS 16

/* One screen gives less than the first ratio, and a simulated print in four inks less than the
 * second. So do 3% of the windows of real photos, but in none of 110 photos do half of them. */
#define STRICT_RATIO 0.3F
#define LOOSE_RATIO 0.5F
#define MIN_LOOSE_WINDOWS 4

G_STATIC_ASSERT(SG_SAMPLE_WINDOW >= SIDE);

typedef float Plane[SIDE][SIDE];

/* The stored channels, since each ink of a colour print has a screen of its own. */
static gboolean load_planes(const SgSampleWindow *window, SgFormat format,
                            Plane planes[SG_MAX_COLORS])
{
    if (MIN(window->width, window->height) < SIDE)
        return FALSE;
    for (int i = 0; i < SIDE * SIDE; i++) {
        const int x = i % SIDE, y = i / SIDE;
        const uint8_t *pixel = window->pixels + sg_pixel_bytes(format) * (y * window->width + x);
        float unused[SG_MAX_COLORS];

        if (!sg_load_opponent(pixel, format, unused))
            return FALSE;
        for (int c = 0; c < format.colors; c++)
            planes[c][y][x] = sg_load_sample(pixel, format.type, c);
    }
    return TRUE;
}

static float difference_at(Plane plane, int dx, int dy)
{
    float columns[COLUMNS] = {0}, sum = 0;

    for (int y = 0; y < SIDE - MAX_SHIFT; y += ROW_STEP) {
        const float *own = &plane[y][MAX_SHIFT], *other = &plane[y + dy][MAX_SHIFT + dx];
        for (int x = 0; x < COLUMNS; x++)
            columns[x] += (other[x] - own[x]) * (other[x] - own[x]);
    }
    for (int x = 0; x < COLUMNS; x++)
        sum += columns[x];
    return sum;
}

static gboolean is_periodic(Plane plane, float ratio)
{
    for (int dy = 0; dy <= MAX_SHIFT / 2; dy++) {
        for (int dx = dy ? -MAX_SHIFT / 2 : 1; dx <= MAX_SHIFT / 2; dx++) {
            if (difference_at(plane, 2 * dx, 2 * dy) < ratio * difference_at(plane, dx, dy))
                return TRUE;
        }
    }
    return FALSE;
}

gboolean sg_find_screen(const SgSample *sample)
{
    const int count = MIN(sample->count, MAX_WINDOWS);
    const float ratio = count < MIN_LOOSE_WINDOWS ? STRICT_RATIO : LOOSE_RATIO;
    int periodic = 0, others = 0;
    g_autofree Plane *planes = g_new(Plane, SG_MAX_COLORS);

    for (int i = 0; i < count && others <= count / 2; i++) {
        if (!load_planes(&sample->windows[i * sample->count / count], sample->format, planes))
            continue;
        gboolean has_screen = FALSE;
        for (int c = 0; c < sample->format.colors && !has_screen; c++)
            has_screen = is_periodic(planes[c], ratio);
        periodic += has_screen;
        others += !has_screen;
    }
    return periodic > others;
}
