#include "engine/noise/blocks.h"

#include "base/allocate.h"
#include "stages/plane-math.h"

typedef float SgLane __attribute__((vector_size(16), aligned(4)));
#include "stages/transforms.h"

#define WINDOW SG_SAMPLE_WINDOW
#define MAX_BLOCKS 32768 /* at one scale, roughly */
#define EVEN_SIDE 4      /* a square this large of one value has no noise */

/* Each pixel holds the opponent channels side by side, so one transform serves all three. Its last
 * lane is NaN where the pixel is unusable, which spreads to every coefficient that it touches. */
#define USABLE_LANE 3

typedef struct {
    int width, height;
    float x, y, pixel_px; /* the first pixel's corner in the layer, and a pixel's side there */
    SgLane pixels[WINDOW][WINDOW];
} Window;

/* -1 for the mean and the two slopes, which are picture even where it is flat. */
static int ring_of(int u, int v)
{
    int radius_squared = u * u + v * v;
    return (radius_squared >= 2) + (radius_squared >= 7) + (radius_squared >= 15) +
           (radius_squared >= 27) + (radius_squared >= 51) - 1;
}

SG_INLINE void average_rings(SgLane values[SG_PATCH][SG_PATCH], SgLane sums[SG_HALVES][SG_RINGS])
{
    float counts[SG_HALVES][SG_RINGS] = {{0}};

    memset(sums, 0, sizeof(SgLane) * SG_HALVES * SG_RINGS);
#pragma GCC unroll 64
    for (int i = 0; i < SG_PATCH_AREA; i++) {
        int u = i % SG_PATCH, v = i / SG_PATCH, ring = ring_of(u, v);
        if (ring >= 0) {
            sums[(u + v) % 2][ring] += values[v][u];
            counts[(u + v) % 2][ring]++;
        }
    }
    for (int half = 0; half < SG_HALVES; half++) {
        for (int ring = 0; ring < SG_RINGS; ring++)
            sums[half][ring] /= counts[half][ring];
    }
}

void sg_average_rings(const float *values, float averages[SG_HALVES][SG_RINGS])
{
    SgLane lanes[SG_PATCH][SG_PATCH], sums[SG_HALVES][SG_RINGS];

    for (int i = 0; i < SG_PATCH_AREA; i++)
        lanes[i / SG_PATCH][i % SG_PATCH] = (SgLane){values[i]};
    average_rings(lanes, sums);
    for (int i = 0; i < SG_HALVES * SG_RINGS; i++)
        averages[i / SG_RINGS][i % SG_RINGS] = sums[i / SG_RINGS][i % SG_RINGS][0];
}

static void add_block(const Window *window, int left, int top, int colors, SgBlocks *blocks)
{
    SgLane rows[SG_PATCH][SG_PATCH], squares[SG_PATCH][SG_PATCH], sums[SG_HALVES][SG_RINGS];
    SgBlock block = {.x = window->x + window->pixel_px * ((float)left + SG_PATCH / 2.0F),
                     .y = window->y + window->pixel_px * ((float)top + SG_PATCH / 2.0F)};

    for (int y = 0; y < SG_PATCH; y++) {
        memcpy(rows[y], &window->pixels[top + y][left], sizeof rows[y]);
        sg_dct(rows[y]);
    }
    for (int u = 0; u < SG_PATCH; u++) {
        SgLane column[SG_PATCH];
        for (int v = 0; v < SG_PATCH; v++)
            column[v] = rows[v][u];
        sg_dct(column);
        if (u == 0) {
            if (isnan(column[0][USABLE_LANE]))
                return;
            block.brightness = sg_brightness(column[0][0] / SG_PATCH, colors);
        }
        for (int v = 0; v < SG_PATCH; v++)
            squares[v][u] = column[v] * column[v];
    }
    average_rings(squares, sums);
    for (int c = 0; c < colors; c++) {
        for (int i = 0; i < SG_HALVES * SG_RINGS; i++)
            block.energy[c][i / SG_RINGS][i % SG_RINGS] = sums[i / SG_RINGS][i % SG_RINGS][c];
    }
    blocks->items[blocks->count++] = block;
}

static gboolean has_one_value(const Window *window, int left, int top)
{
    for (int i = 1; i < EVEN_SIDE * EVEN_SIDE; i++) {
        SgLane step =
            window->pixels[top + i / EVEN_SIDE][left + i % EVEN_SIDE] - window->pixels[top][left];
        if (step[0] != 0 || step[1] != 0 || step[2] != 0)
            return FALSE;
    }
    return TRUE;
}

static void load_window(const SgSampleWindow *from, SgFormat format, Window *window)
{
    gsize pixel_bytes = sg_pixel_bytes(format);
    const uint8_t *stored = from->pixels;

    window->width = from->width;
    window->height = from->height;
    window->x = (float)from->x;
    window->y = (float)from->y;
    window->pixel_px = 1;
    for (int y = 0; y < from->height; y++) {
        for (int x = 0; x < from->width; x++, stored += pixel_bytes) {
            float value[SG_MAX_COLORS];
            window->pixels[y][x] = sg_load_opponent(stored, format, value)
                                       ? (SgLane){value[0], value[1], value[2], 0}
                                       : (SgLane){0, 0, 0, NAN};
        }
    }
    /* At every position, so that a bar's edge is found wherever it lies. */
    for (int y = 0; y + EVEN_SIDE <= from->height; y++) {
        for (int x = 0; x + EVEN_SIDE <= from->width; x++) {
            if (has_one_value(window, x, y)) {
                for (int i = 0; i < EVEN_SIDE * EVEN_SIDE; i++)
                    window->pixels[y + i / EVEN_SIDE][x + i % EVEN_SIDE][USABLE_LANE] = NAN;
            }
        }
    }
}

/* In place, and only where all taps lie inside the window. */
static void halve_window(Window *window)
{
    window->width = window->width / 2 - 1;
    window->height = window->height / 2 - 1;
    window->x += window->pixel_px;
    window->y += window->pixel_px;
    window->pixel_px *= 2;
    for (int y = 0; y < window->height; y++) {
        for (int x = 0; x < window->width; x++) {
            SgLane sum = {0};
#pragma GCC unroll 16
            for (int i = 0; i < SG_SHRINK_TAPS * SG_SHRINK_TAPS; i++) {
                int dx = i % SG_SHRINK_TAPS, dy = i / SG_SHRINK_TAPS;
                sum +=
                    sg_shrink_tap(dx) * sg_shrink_tap(dy) * window->pixels[2 * y + dy][2 * x + dx];
            }
            window->pixels[y][x] = sum;
        }
    }
}

/* An odd stride meets JPEG's grid at every phase. */
static int block_stride(double sampled_pixels)
{
    return MAX((int)ceil(sqrt(sampled_pixels / MAX_BLOCKS)) | 1, 3);
}

void *sg_sample_blocks(const SgSample *sample, SgBlocks blocks[SG_SAMPLE_SCALES], GError **error)
{
    int strides[SG_SAMPLE_SCALES];
    gsize starts[SG_SAMPLE_SCALES + 1] = {0};
    double sampled_pixels = 0;

    for (int i = 0; i < sample->count; i++)
        sampled_pixels += sample->windows[i].width * sample->windows[i].height;
    for (int scale = 0; scale < SG_SAMPLE_SCALES; scale++) {
        strides[scale] = block_stride(sampled_pixels / (1 << scale));
        gsize in_a_row = ((WINDOW >> scale) - SG_PATCH) / strides[scale] + 1;
        starts[scale + 1] = starts[scale] + sample->count * in_a_row * in_a_row;
    }

    Window *window =
        sg_allocate(sizeof *window + starts[SG_SAMPLE_SCALES] * sizeof(SgBlock), error);
    if (!window)
        return NULL;
    for (int scale = 0; scale < SG_SAMPLE_SCALES; scale++)
        blocks[scale] = (SgBlocks){(SgBlock *)(window + 1) + starts[scale], 0};
    for (int i = 0; i < sample->count; i++) {
        load_window(&sample->windows[i], sample->format, window);
        for (int scale = 0; scale < SG_SAMPLE_SCALES; scale++) {
            if (scale > 0)
                halve_window(window);
            for (int y = 0; y + SG_PATCH <= window->height; y += strides[scale]) {
                for (int x = 0; x + SG_PATCH <= window->width; x += strides[scale])
                    add_block(window, x, y, sample->format.colors, &blocks[scale]);
            }
        }
    }
    return window;
}
