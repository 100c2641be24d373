#include "engine/run/probe.h"

#include "engine/run/plan.h"
#include "stages/pixel-math.h"

#define NOISE_REACH 16 /* uniform noise of up to this many levels has a deviation of 9.5 */
#define NOISE_SIGMA 9.5
#define STRIPE_PX 8
#define PERIOD_PX 128 /* across: making a large picture takes longer than denoising it */

#define LEAST_TIMED_PX 64
#define MOST_TIMED_PX 1024
#define ENOUGH_SECONDS 0.03

typedef struct {
    SgSettings settings;
    SgProfile profile;
    SgLayer layer;
    SgJob job;
    SgPlan *plan;
    uint8_t *result; /* NULL to drop it */
} Run;

gboolean sg_probe_next(SgProbe *probe)
{
    gboolean is_next = !*probe->label;

    for (const SgChoice *method = sg_setting_find("method")->choices; method->name; method++) {
        for (const SgChoice *quality = sg_setting_find("quality")->choices; quality->name;
             quality++) {
            if (method->id == SG_METHOD_DNCNN && quality->id != SG_QUALITY_BALANCED)
                continue; /* it has one network */
            if (is_next) {
                probe->method = method->id;
                probe->quality = quality->id;
                g_snprintf(probe->label, sizeof probe->label, "%s %s", method->name, quality->name);
                return TRUE;
            }
            is_next = method->id == (int)probe->method && quality->id == (int)probe->quality;
        }
    }
    return FALSE;
}

static int noise_at(int x, int y, int color)
{
    guint32 bits = ((guint32)y << 16 | (guint32)x) * SG_MAX_COLORS + color;

    for (int round = 0; round < 3; round++)
        bits = (bits ^ bits >> 15) * 2654435761U;
    return (int)((bits >> 16) % (2 * NOISE_REACH + 1)) - NOISE_REACH;
}

/* Flat stripes in two colours, with noise. */
static void read_picture(SgRect rect, void *pixels, gsize stride_bytes, gpointer data)
{
    const SgSampleType type = ((const Run *)data)->layer.format.type;
    const gsize pixel_bytes = sg_sample_bytes(type) * SG_MAX_COLORS;
    const int made = MIN(rect.width, PERIOD_PX);

    for (int y = rect.y; y < sg_rect_bottom(rect); y++) {
        uint8_t *row = (uint8_t *)pixels + (y - rect.y) * stride_bytes;

        memset(row, 0, made * pixel_bytes);
        for (int i = 0; i < SG_MAX_COLORS * made; i++) {
            const int x = (rect.x + i / SG_MAX_COLORS) % PERIOD_PX, color = i % SG_MAX_COLORS;
            const int level = 60 + 30 * color + x / STRIPE_PX % 2 * 80 + noise_at(x, y, color);

            sg_add_to_sample(row, row, type, i, (float)level / UINT8_MAX);
        }
        for (int x = made; x < rect.width; x += made)
            memcpy(row + x * pixel_bytes, row, MIN(made, rect.width - x) * pixel_bytes);
    }
}

static void write_result(SgRect rect, const void *pixels, gsize stride_bytes, gpointer data)
{
    const Run *run = data;

    if (run->result)
        sg_raster_copy((SgRaster){run->job.rect, run->result, 0},
                       (SgRaster){rect, pixels, stride_bytes}, sg_pixel_bytes(run->layer.format));
}

static gboolean run_init(Run *run, const SgBackend *backend, SgProbe probe, GError **error)
{
    const SgFormat format = {.type = probe.type, .colors = SG_MAX_COLORS};

    sg_settings_init(&run->settings);
    run->settings.method = probe.method;
    run->settings.quality = probe.quality;
    sg_profile_init_white(&run->profile, format, NOISE_SIGMA);
    run->layer = (SgLayer){probe.side_px, probe.side_px, format, read_picture, run};
    run->job = (SgJob){.settings = &run->settings,
                       .profile = &run->profile,
                       .layer = &run->layer,
                       .rect = {0, 0, probe.side_px, probe.side_px},
                       .tile_px = probe.tile_px,
                       .write = write_result,
                       .user_data = run};
    run->plan = sg_plan_new(&run->job, backend->network_format, error);
    return run->plan != NULL;
}

static void run_clear(Run *run)
{
    g_clear_pointer(&run->plan, sg_plan_free);
    sg_settings_clear(&run->settings);
    g_free(run->result);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

static gboolean compute(Run *run, SgBackend *backend, double *seconds, GError **error)
{
    g_autoptr(GArray) remaining = g_array_new(FALSE, FALSE, sizeof(SgRect));
    SgWork work = {&run->job, &run->plan->task, &run->layer, 1, .remaining = remaining};

    g_array_append_val(remaining, run->job.rect);
    if (!sg_tiling_run(backend, &work, error))
        return FALSE;
    *seconds = work.cost.kernel_seconds;
    return TRUE;
}

GBytes *sg_probe_run(SgBackend *backend, SgProbe probe, GError **error)
{
    const gsize bytes = sg_sample_bytes(probe.type) * SG_MAX_COLORS * probe.side_px * probe.side_px;
    g_auto(Run) run = {.result = g_malloc0(bytes)};

    if (!run_init(&run, backend, probe, error) || !compute(&run, backend, &(double){0}, error))
        return NULL;
    return g_bytes_new_take(g_steal_pointer(&run.result), bytes);
}

double sg_probe_difference(SgProbe probe, GBytes *first, GBytes *second)
{
    const int count = SG_MAX_COLORS * probe.side_px * probe.side_px;
    double squares = 0;

    for (int i = 0; i < count; i++)
        squares += pow(sg_load_sample(g_bytes_get_data(first, NULL), probe.type, i) -
                           sg_load_sample(g_bytes_get_data(second, NULL), probe.type, i),
                       2);
    return squares / count * UINT8_MAX * UINT8_MAX;
}

gboolean sg_probe_time_whole(SgBackend *backend, SgProbe probe, double *seconds, GError **error)
{
    g_auto(Run) run = {0};
    return run_init(&run, backend, probe, error) && compute(&run, backend, seconds, error);
}

gboolean sg_probe_time(SgBackend *backend, SgProbe probe, double good_enough, double *seconds,
                       GError **error)
{
    for (probe.side_px = LEAST_TIMED_PX; probe.side_px <= MOST_TIMED_PX; probe.side_px *= 2) {
        double whole = 0;

        if (!sg_probe_time_whole(backend, probe, &whole, error))
            return FALSE;
        *seconds = whole / probe.side_px / probe.side_px;
        /* The first includes what a driver leaves to a pipeline's first use. */
        if (*seconds <= good_enough || (whole > ENOUGH_SECONDS && probe.side_px > LEAST_TIMED_PX))
            break;
    }
    return TRUE;
}
