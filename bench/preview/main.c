/* Times the dialog's preview without its widgets: from a slider's move to the first finished cells
 * of an 800x600 view, and to the last. The layer is 24 MP of noisy 8-bit RGB. */
#include "engine/run/memory-layer.h"
#include "ui/preview/preview.h"

#include <stdlib.h>

#define WIDTH 6000
#define HEIGHT 4000
#define MOVES 9

/* Off the grid of cells, as views are. */
static const SgRect view = {2600, 1700, 800, 600};

static guint8 *make_pixels(void)
{
    guint8 *pixels = g_malloc((gsize)WIDTH * HEIGHT * 3), *sample = pixels;
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);

    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            guint32 noise = g_rand_int(dice);
            for (int c = 0; c < 3; c++, noise >>= 10)
                *sample++ =
                    40 + (x / 97 + y / 61 * (c + 1)) % 5 * 30 + noise % 32 + noise / 32 % 32;
        }
    }
    return pixels;
}

static void ignore(G_GNUC_UNUSED gpointer user_data) {}

static double milliseconds_since(gint64 start_us)
{
    return (double)(g_get_monotonic_time() - start_us) / 1000;
}

static void wait_for_job(const SgPreviewState *state)
{
    for (guint jobs = state->finished_jobs; state->finished_jobs == jobs;) {
        if (state->error) {
            g_printerr("%s\n", state->error->message);
            exit(EXIT_FAILURE);
        }
        g_main_context_iteration(NULL, TRUE);
    }
}

static void wait_for_view(const SgPreviewState *state)
{
    while (state->progress < 1)
        wait_for_job(state);
}

static int compare_doubles(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static void print_times(const char *what, double times[MOVES])
{
    qsort(times, MOVES, sizeof *times, compare_doubles);
    g_print("%-44s %7.1f ms (%.1f to %.1f)\n", what, times[MOVES / 2], times[0], times[MOVES - 1]);
}

/* With `interrupts`, each move comes while the view is being computed for the one before. */
static void time_luminance(SgPreview *preview, SgSettings *settings, gboolean interrupts)
{
    const SgPreviewState *state = sg_preview_get_state(preview);
    double first[MOVES], all[MOVES];

    for (int i = 0; i < MOVES; i++) {
        if (interrupts) {
            settings->luminance++;
            sg_preview_set_settings(preview, settings);
            g_main_context_iteration(NULL, TRUE); /* serves the job's read, and so starts it */
            g_usleep(1000);
        }
        gint64 start_us = g_get_monotonic_time();
        settings->luminance++;
        sg_preview_set_settings(preview, settings);
        wait_for_job(state);
        first[i] = milliseconds_since(start_us);
        wait_for_view(state);
        all[i] = milliseconds_since(start_us);
    }
    print_times(interrupts ? "Luminance, during a job: first cells" : "Luminance: first cells",
                first);
    print_times(interrupts ? "Luminance, during a job: all" : "Luminance: all", all);
}

static void time_grain(SgPreview *preview, SgSettings *settings)
{
    const SgPreviewState *state = sg_preview_get_state(preview);
    const SgRect cells = sg_rect_divide(view, SG_CELL_PX);
    const guint jobs = state->finished_jobs;
    g_autofree guint8 *result = g_malloc((gsize)SG_CELL_PX * SG_CELL_PX * 3);
    double times[MOVES];

    for (int i = 0; i < MOVES; i++) {
        gint64 start_us = g_get_monotonic_time();
        settings->grain++;
        sg_preview_set_settings(preview, settings);
        wait_for_view(state);
        for (int n = 0; n < cells.width * cells.height; n++) {
            SgCellKey key = {SG_RECIPE_ORIGINAL, 0, cells.x + n % cells.width,
                             cells.y + n / cells.width};
            const SgCell *original = sg_preview_get_cell(preview, key);
            key.recipe = sg_preview_get_recipe(preview, settings->method);
            sg_cell_apply(original, sg_preview_get_cell(preview, key), settings->grain, result);
        }
        times[i] = milliseconds_since(start_us);
    }
    print_times("Keep grain: all", times);
    g_print("%-44s %7u\n", "Keep grain: jobs run", state->finished_jobs - jobs);
}

static void time_whole_layer(SgMemoryLayer *memory, const SgSettings *settings,
                             const SgProfile *profile, SgDevice *device)
{
    SgJob job = sg_memory_layer_job(memory, settings, profile);
    gint64 start_us = g_get_monotonic_time();

    if (sg_denoise(device, &job, NULL, NULL))
        g_print("%-44s %7.1f ms\n", "Whole layer: taken, without GIMP",
                milliseconds_since(start_us));
}

static gboolean read_settings(SgSettings *settings, char **words)
{
    g_autoptr(GError) error = NULL;

    for (; !error && words[0] && words[1] && g_str_has_prefix(*words, "--"); words += 2)
        sg_settings_set(settings, *words + 2, words[1], &error);
    if (error || *words)
        g_printerr("%s\n", error ? error->message
                                 : "Usage: bench-preview [--device cuda] [--SETTING VALUE ...]");
    return !error && !*words;
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    g_auto(SgSettings) settings;

    sg_settings_init(&settings);
    if (!read_settings(&settings, argv + 1))
        return 2;

    g_autofree guint8 *pixels = make_pixels(), *result = g_malloc((gsize)WIDTH * HEIGHT * 3);
    SgMemoryLayer memory;
    sg_memory_layer_init(&memory, WIDTH, HEIGHT, (SgFormat){SG_SAMPLE_U8, 3, FALSE, FALSE}, pixels,
                         result);
    SgSubject subject = {&memory.layer, .bounds = {0, 0, WIDTH, HEIGHT}};
    SgPreview *preview = sg_preview_new(&subject, (SgPreviewListener){.on_change = ignore});
    const SgPreviewState *state = sg_preview_get_state(preview);
    gint64 start_us = g_get_monotonic_time();

    sg_preview_set_settings(preview, &settings);
    sg_preview_set_view(preview, view, 0, FALSE);
    wait_for_view(state);
    g_print("%s; medians of %d moves\n", state->device.name, MOVES);
    g_print("%-44s %7.1f ms\n", "Opening, with measuring: all", milliseconds_since(start_us));
    time_luminance(preview, &settings, FALSE);
    time_luminance(preview, &settings, TRUE);
    time_grain(preview, &settings);
    g_print("%-44s %7.1f ms\n", "Whole layer: expected", 1000 * state->expected_seconds);

    SgProfile profile = *state->profile;
    g_autoptr(SgDevice) device = sg_preview_end(preview);
    time_whole_layer(&memory, &settings, &profile, device);
    return EXIT_SUCCESS;
}
