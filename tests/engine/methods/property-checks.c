/* What holds for every job, tried on sizes, formats, rectangles, tiles and settings from a seed. */
#include "base/error.h"
#include "tests/engine/checks.h"
#include "tests/support/made-up-layer.h"
#include "tests/support/trial.h"

#include <math.h>

/* Often one of the two ends, where faults live. */
static int draw(GRand *random, int least, int most)
{
    int choice = g_rand_int_range(random, 0, 8);
    return choice == 0 ? least : choice == 1 ? most : g_rand_int_range(random, least, most + 1);
}

static Picture *new_input(GRand *random, int longest)
{
    int width = draw(random, 1, longest), height = draw(random, 1, longest);
    int colors = g_rand_boolean(random) ? 3 : 1, has_alpha = g_rand_boolean(random);
    SgSampleType type = g_rand_int_range(random, SG_SAMPLE_U8, SG_SAMPLE_DOUBLE + 1);
    float white = type >= SG_SAMPLE_HALF ? powf(10, (float)draw(random, -3, 3)) : 1;
    g_autoptr(Picture) photo = picture_new_photo(width, height, colors);
    g_autoptr(Picture) input = picture_new(width, height, colors, has_alpha);

    picture_add_noise(photo, picture_bounds(photo), draw(random, 0, 40) * LEVEL,
                      g_rand_int(random));
    for (int i = 0; i < width * height; i++) {
        float *pixel = picture_at(input, i % width, i / width);
        for (int c = 0; c < colors; c++)
            pixel[c] = white * picture_get(photo, i % width, i / width, c);
        if (has_alpha)
            pixel[colors] = (float)(i / 7 % 64) / 63;
    }
    input->format.is_linear = g_rand_boolean(random);
    return picture_convert(input, type);
}

static char *new_settings(GRand *random, const char *method)
{
    const char *const qualities[] = {"fast", "balanced", "best"};
    int luminance = draw(random, 0, 300), color = draw(random, 0, 300),
        grain = draw(random, 0, 100);
    int sigma = g_rand_boolean(random) ? 0 : draw(random, 1, 100);

    return g_strdup_printf("%s quality=%s luminance=%d color=%d grain=%d sigma=%d", method,
                           qualities[g_rand_int_range(random, 0, 3)], luminance, color, grain,
                           sigma);
}

/* Stands between the engine and a trial's layer. */
typedef struct {
    SgLayer layer;
    SgJob job; /* the trial's own */
    guint8 *writes;
} Watch;

static void watch_read(SgRect rect, void *pixels, gsize stride_bytes, gpointer user_data)
{
    const SgLayer *layer = ((const Watch *)user_data)->job.layer;
    SgRect inside = sg_rect_intersect(rect, (SgRect){0, 0, layer->width, layer->height});

    g_assert_cmpmem(&inside, sizeof inside, &rect, sizeof rect);
    layer->read(rect, pixels, stride_bytes, layer->user_data);
}

static void watch_write(SgRect rect, const void *pixels, gsize stride_bytes, gpointer user_data)
{
    const Watch *watch = user_data;

    for (int i = 0; i < rect.width * rect.height; i++)
        watch->writes[(rect.y + i / rect.width) * watch->layer.width + rect.x + i % rect.width]++;
    watch->job.write(rect, pixels, stride_bytes, watch->job.user_data);
}

static void assert_sound_pixel(const Picture *input, const Picture *result, int x, int y)
{
    const SgFormat format = input->format;

    for (int c = 0; c < format.colors; c++) {
        g_assert_true(isfinite(picture_get(result, x, y, c)));
        if (format.has_alpha && picture_get(input, x, y, format.colors) == 0)
            g_assert_cmpfloat(picture_get(result, x, y, c), ==, picture_get(input, x, y, c));
    }
    if (format.has_alpha)
        g_assert_cmpfloat(picture_get(result, x, y, format.colors), ==,
                          picture_get(input, x, y, format.colors));
}

static void check_seed(const char *method, guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(Picture) input = new_input(random, strstr(method, "dncnn") ? 90 : 260);
    g_autofree char *settings = new_settings(random, method);
    g_autofree guint8 *writes = g_malloc0(sg_rect_area(picture_bounds(input)));
    SgRect rect = {draw(random, 0, input->width - 1), draw(random, 0, input->height - 1), 0, 0};

    rect.width = draw(random, 1, input->width - rect.x);
    rect.height = draw(random, 1, input->height - rect.y);
    g_test_message("Seed %u: %dx%d, %s", seed, input->width, input->height, settings);

    g_autoptr(Picture) whole = denoise(input, settings, "");
    g_autoptr(Trial) part = trial_new(input, "%s", settings);
    Watch watch = {part->memory.layer, part->job, writes};

    watch.layer.read = watch_read;
    watch.layer.user_data = part->job.user_data = &watch;
    part->job.layer = &watch.layer;
    part->job.write = watch_write;
    part->job.rect = rect;
    part->job.tile_px = draw(random, 33, 160);
    trial_run(part);

    const gsize bytes = sg_pixel_bytes(input->format);
    for (int i = 0; i < input->width * input->height; i++) {
        int x = i % input->width, y = i / input->width;
        assert_sound_pixel(input, whole, x, y);
        g_assert_cmpint(writes[i], ==, sg_rect_contains(rect, x, y));
        if (writes[i])
            g_assert_cmpmem((uint8_t *)part->result->samples + i * bytes, bytes,
                            (uint8_t *)whole->samples + i * bytes, bytes);
    }
}

static void check_seeds(const char *method)
{
    for (guint32 seed = 1; seed <= (is_full_run() ? 300 : 30); seed++)
        check_seed(method, seed);
}

static void check_size_limit(const char *settings)
{
    const int refused[][2] = {{SG_MAX_SIDE_PX + 1, 1}, {1, G_MAXINT}, {160001, 100000}};
    g_autoptr(MadeUp) largest = made_up_new(SG_MAX_SIDE_PX, 30000, settings);
    g_autoptr(SgDevice) device = sg_device_new(&largest->settings, 1, NULL);

    largest->job.rect = (SgRect){SG_MAX_SIDE_PX - 50, 30000 - 50, 50, 50};
    g_assert_true(made_up_run(largest, device, NULL, NULL));
    made_up_assert_denoised(largest);
    for (gsize i = 0; i < 2 * G_N_ELEMENTS(refused); i++) {
        g_autoptr(MadeUp) made_up = made_up_new(refused[i / 2][0], refused[i / 2][1], settings);
        g_autoptr(GError) error = NULL;

        made_up->layer.read = NULL; /* refused at once */
        made_up->profile = largest->profile;
        g_assert_false(i % 2 ? made_up_run(made_up, device, NULL, &error)
                             : sg_denoise(device, &made_up->job, NULL, &error));
        g_assert_error(error, SG_ERROR, SG_ERROR_LAYER);
        g_assert_nonnull(strstr(error->message, "524288 a side, and 16000 megapixels"));
    }
}

void add_property_checks(const char *device)
{
    add_for_each_method("properties/seeds", device, check_seeds);
    add_for_each_method("properties/size-limit", device, check_size_limit);
}
