#include "engine/run/self-check.h"

#include "base/error.h"
#include "base/i18n.h"
#include "engine/run/memory-layer.h"
#include "engine/run/plan.h"
#include "fallback/cpu-backend.h"

#define SIDE 16
#define SAMPLES (SIDE * SIDE * 3)
#define NOISE_REACH 16 /* uniform noise of up to this many levels has a deviation of 9.5 */
#define NOISE_SIGMA 9.5
/* In squared levels. Devices agree within 55 dB, which is 0.2, and rounding to 8 bits adds to it.
 */
#define MAX_MEAN_SQUARE 1

typedef struct {
    SgBackend *backend;
    SgMethodId method;
    uint8_t result[SAMPLES];
    GError *error;
} Attempt;

static gpointer attempt(gpointer data)
{
    Attempt *own = data;
    SgFormat format = {.type = SG_SAMPLE_U8, .colors = 3};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_auto(SgSettings) settings;
    uint8_t noisy[SAMPLES];
    SgMemoryLayer memory;
    SgProfile profile;

    /* Two flat halves in different colours. */
    for (int i = 0; i < SAMPLES; i++)
        noisy[i] = 60 + 30 * (i % 3) + (i / 3 % SIDE < SIDE / 2 ? 0 : 80) +
                   g_rand_int_range(random, -NOISE_REACH, NOISE_REACH + 1);
    sg_settings_init(&settings);
    settings.method = own->method;
    settings.quality = SG_QUALITY_FAST;
    sg_memory_layer_init(&memory, SIDE, SIDE, format, noisy, own->result);
    sg_profile_init_white(&profile, format, NOISE_SIGMA);

    SgJob job = sg_memory_layer_job(&memory, &settings, &profile);
    g_autoptr(SgPlan) plan = sg_plan_new(&job, own->backend->network_format, &own->error);
    g_autoptr(GArray) remaining = g_array_new(FALSE, FALSE, sizeof(SgRect));

    g_array_append_val(remaining, job.rect);
    if (plan)
        sg_tiling_run(own->backend,
                      &(SgWork){&job, &plan->task, job.layer, 1, .remaining = remaining},
                      &own->error);
    return NULL;
}

gboolean sg_self_check(SgBackend *backend, SgMethodId method, GError **error)
{
    g_autoptr(SgBackend) cpu = sg_cpu_backend_new(sg_cpu_stages_get(0), 1);
    Attempt expected = {cpu, .method = method}, actual = {backend, .method = method};
    /* Side by side, since the user waits for the card's start. */
    GThread *thread = g_thread_try_new("stillgrain-check", attempt, &expected, error);
    int squares = 0;

    if (!thread)
        return FALSE;
    attempt(&actual);
    g_thread_join(thread);
    if (actual.error || expected.error) {
        g_propagate_error(error, g_error_copy(actual.error ? actual.error : expected.error));
        g_clear_error(&actual.error);
        g_clear_error(&expected.error);
        return FALSE;
    }
    for (int i = 0; i < SAMPLES; i++)
        squares +=
            (actual.result[i] - expected.result[i]) * (actual.result[i] - expected.result[i]);
    if (squares <= MAX_MEAN_SQUARE * SAMPLES)
        return TRUE;
    g_set_error(
        error, SG_ERROR, SG_ERROR_DEVICE,
        _("%s gave a wrong result in a test. Restart the computer, or reinstall the driver."),
        backend->name);
    return FALSE;
}
