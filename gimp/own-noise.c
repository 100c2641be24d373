/* A picture is known by a few traces. A trace has one bit for each of 64 neighbours in a row, which
 * tells whether it is brighter than the one before. Noise makes these bits differ even between two
 * shots from a tripod, and no tone curve changes them. */
#include "gimp/own-noise.h"

#include "stages/pixel-math.h"

#include <string.h>

#define TRACE_PX 65
#define GRID_SIDE 6
#define MOST_TRACES (GRID_SIDE * GRID_SIDE)
#define LEAST_TURNS 10 /* a smoother trace could be found in any picture */
#define LEAST_FOUND 2
#define SEARCH_PX (1 << 20) /* read at a time */

static const char *const comments[] = {
    [SG_NOISE_OF_LAYER] = "# Measured on the picture",
    [SG_NOISE_OF_AREA] = "# Marked on the picture",
};

typedef struct {
    guint64 bits;
    float last;
} Trace;

/* Green alone, since a sum of channels has another order in another encoding. */
static void extend(Trace *trace, const guint8 *pixel, SgFormat format)
{
    const float value = sg_load_sample(pixel, format.type, format.colors / 2);

    *trace = (Trace){trace->bits << 1 | (value > trace->last), value};
}

static char *identify(SgNoiseOrigin origin, const SgLayer *layer)
{
    const gsize pixel_bytes = sg_pixel_bytes(layer->format);
    const int width = MIN(TRACE_PX, layer->width);
    g_autofree guint8 *pixels = g_malloc(width * pixel_bytes);
    GString *comment = g_string_new(comments[origin]);

    for (int i = 0; i < MOST_TRACES; i++) {
        const int x = (layer->width - width) * (2 * (i % GRID_SIDE) + 1) / (2 * GRID_SIDE);
        const int y = layer->height * (2 * (i / GRID_SIDE) + 1) / (2 * GRID_SIDE);
        Trace trace = {0, INFINITY};

        layer->read((SgRect){x, y, width, 1}, pixels, width * pixel_bytes, layer->user_data);
        for (int n = 0; n < width; n++)
            extend(&trace, pixels + n * pixel_bytes, layer->format);
        if (__builtin_popcountll(trace.bits ^ trace.bits >> 1) >= LEAST_TURNS)
            g_string_append_printf(comment, " %" G_GINT64_MODIFIER "x", trace.bits);
    }
    return g_string_free(g_string_append_c(comment, '\n'), FALSE);
}

char *sg_own_noise_to_text(const SgProfile *profile, SgNoiseOrigin origin, const SgLayer *layer)
{
    g_autofree char *comment = identify(origin, layer), *text = sg_profile_to_text(profile);
    return g_strconcat(comment, text, NULL);
}

SgNoiseOrigin sg_own_noise_get_origin(const char *text)
{
    for (SgNoiseOrigin origin = SG_NOISE_OF_LAYER; text && origin <= SG_NOISE_OF_AREA; origin++) {
        if (g_str_has_prefix(text, comments[origin]))
            return origin;
    }
    return SG_NOISE_OF_SERIES;
}

gboolean sg_own_noise_fits_exactly(const char *text, const SgLayer *layer)
{
    const SgNoiseOrigin origin = sg_own_noise_get_origin(text);

    if (origin == SG_NOISE_OF_SERIES)
        return TRUE;
    g_autofree char *comment = identify(origin, layer);
    return g_str_has_prefix(text, comment);
}

typedef struct {
    guint64 traces[MOST_TRACES];
    int count, found;
    guint8 has_ending[G_MAXUINT16 + 1]; /* spares nearly every pixel the comparisons */
} Search;

static void search_row(Search *search, const guint8 *pixels, const SgLayer *layer)
{
    const gsize pixel_bytes = sg_pixel_bytes(layer->format);
    Trace trace = {0, INFINITY};

    for (int x = 0; x < layer->width; x++) {
        extend(&trace, pixels + x * pixel_bytes, layer->format);
        for (int i = 0; search->has_ending[(guint16)trace.bits] && i < search->count; i++) {
            if (search->traces[i] == trace.bits) {
                search->traces[i] = search->traces[--search->count];
                search->found++;
            }
        }
    }
}

gboolean sg_own_noise_fits(const char *text, const SgLayer *layer)
{
    if (sg_own_noise_fits_exactly(text, layer))
        return TRUE;

    const int rows = MAX(SEARCH_PX / layer->width, 1);
    const gsize row_bytes = (gsize)layer->width * sg_pixel_bytes(layer->format);
    g_autofree guint8 *pixels = g_try_malloc(rows * row_bytes);
    g_autofree Search *search = g_new0(Search, 1);
    char *next = (char *)text + strlen(comments[sg_own_noise_get_origin(text)]);

    while (*next == ' ' && search->count < MOST_TRACES) {
        const guint64 trace = g_ascii_strtoull(next, &next, 16);

        search->traces[search->count++] = trace;
        search->has_ending[(guint16)trace] = TRUE;
    }
    for (int y = 0; pixels && y < layer->height && search->found < LEAST_FOUND; y += rows) {
        const SgRect strip = {0, y, layer->width, MIN(rows, layer->height - y)};

        layer->read(strip, pixels, row_bytes, layer->user_data);
        for (int row = 0; row < strip.height; row++)
            search_row(search, pixels + row * row_bytes, layer);
    }
    return search->found >= LEAST_FOUND;
}
