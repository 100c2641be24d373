#include "engine/run/self-check.h"

#include "base/error.h"
#include "base/i18n.h"
#include "engine/run/memory-layer.h"
#include "engine/run/tiling.h"

#define SIDE 16
#define SAMPLES (SIDE * SIDE * 3)
#define NOISE_REACH 16 /* uniform noise of up to this many levels has a deviation of 9.5 */
#define NOISE_SIGMA 9.5

/* Two flat halves in different colours. */
static int clean_sample(int index)
{
    return 60 + 30 * (index % 3) + (index / 3 % SIDE < SIDE / 2 ? 0 : 80);
}

static double squared_error(const uint8_t *samples)
{
    double sum = 0;
    for (int i = 0; i < SAMPLES; i++)
        sum += (samples[i] - clean_sample(i)) * (samples[i] - clean_sample(i));
    return sum;
}

gboolean sg_self_check(SgBackend *backend, SgMethodId method, GError **error)
{
    SgSettings settings = {.method = method, .luminance = 100, .color = 100};
    SgFormat format = {.type = SG_SAMPLE_U8, .colors = 3};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    uint8_t noisy[SAMPLES], result[SAMPLES] = {0};
    SgMemoryLayer memory;
    SgProfile profile;

    for (int i = 0; i < SAMPLES; i++)
        noisy[i] = clean_sample(i) + g_rand_int_range(random, -NOISE_REACH, NOISE_REACH + 1);
    sg_memory_layer_init(&memory, SIDE, SIDE, format, noisy, result);
    sg_profile_init_white(&profile, format, NOISE_SIGMA);

    SgJob job = sg_memory_layer_job(&memory, &settings, &profile);
    g_autoptr(SgPlan) plan = sg_plan_new(&job, backend->precision, error);
    g_autoptr(GArray) remaining = g_array_new(FALSE, FALSE, sizeof(SgRect));
    SgWork work = {.job = &job, .plan = plan, .remaining = g_array_append_val(remaining, job.rect)};

    if (!plan || !sg_tiling_run(backend, &work, error))
        return FALSE;
    /* Each method leaves a nineteenth or less. */
    if (squared_error(result) < squared_error(noisy) / 10)
        return TRUE;
    g_set_error(
        error, SG_ERROR, SG_ERROR_DEVICE,
        _("%s gave a wrong result in a test. Restart the computer, or reinstall the driver."),
        backend->name);
    return FALSE;
}
