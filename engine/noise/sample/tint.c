#include "engine/noise/sample/tint.h"

#include "stages/plane-math.h"

#define TONES (3 * 255 + 1) /* one for each sum of three bytes */
#define ROW_STEP 8

/* How far the chroma may stray from its tone's mean. Rounding to 8 bits gives 0.29 levels, and the
 * palest training photos give 1.7. Deeper pictures may be of any scale. */
#define MAX_STRAY_OF_BYTES (0.4 / 255)
#define MAX_STRAY 0.05 /* of the luma's mean step */

typedef struct {
    double count, sums[2], squares;
} Tone;

typedef struct {
    Tone tones[TONES];
    double luma_steps, luma_squares, chroma_squares; /* between neighbours */
} Sums;

static void add_row(Sums *sums, const uint8_t *pixel, int width, SgFormat format)
{
    float last[SG_MAX_COLORS], value[SG_MAX_COLORS];
    gboolean has_last = sg_load_opponent(pixel, format, last);

    for (int x = 1; x < width; x++) {
        const gboolean has_value = sg_load_opponent(pixel += sg_pixel_bytes(format), format, value);

        if (has_last && has_value) {
            const float brightness = sg_clamp(sg_brightness(value[0], format.colors), 0, 1);
            Tone *tone = &sums->tones[lrintf(brightness * (TONES - 1))];
            const double step = value[0] - last[0];

            tone->count++;
            sums->luma_steps += fabs(step);
            sums->luma_squares += step * step;
            for (int c = 1; c < SG_MAX_COLORS; c++) {
                tone->sums[c - 1] += value[c];
                tone->squares += (double)value[c] * value[c];
                sums->chroma_squares += (double)(value[c] - last[c]) * (value[c] - last[c]);
            }
        }
        has_last = has_value;
        memcpy(last, value, sizeof last);
    }
}

float sg_find_tint(const SgSample *sample)
{
    const SgFormat format = sample->format;
    g_autofree Sums *sums = g_new0(Sums, 1);
    double count = 0, compared = 0, strays = 0;

    if (format.colors == 1)
        return 0;
    for (const SgSampleWindow *w = sample->windows; w < sample->windows + sample->count; w++) {
        for (int y = 0; y < w->height; y += ROW_STEP)
            add_row(sums, w->pixels + sg_pixel_bytes(format) * w->width * y, w->width, format);
    }
    if (sums->luma_squares == 0)
        return 0;
    for (const Tone *tone = sums->tones; tone < sums->tones + TONES; tone++) {
        count += tone->count;
        compared += MAX(tone->count - 1, 0); /* a tone's only pixel cannot stray */
        strays += tone->squares - (tone->sums[0] * tone->sums[0] + tone->sums[1] * tone->sums[1]) /
                                      MAX(tone->count, 1);
    }

    const double limit =
        format.type == SG_SAMPLE_U8 ? MAX_STRAY_OF_BYTES : MAX_STRAY * sums->luma_steps / count;
    if (strays >= 2 * compared * limit * limit)
        return 0;
    return (float)sqrt(sums->chroma_squares / 2 / sums->luma_squares);
}
