/* test-cuda [PTX]: the checks on the first card, with the embedded kernels or those of a file. */
#include "cuda/cuda-backend.h"
#include "cuda/kernel-image.h"
#include "engine/run/device-backend.h"
#include "tests/engine/checks.h"
#include "tests/support/trial.h"

/* NULL keeps its own format. */
static SgBackend *new_backend(const SgNetworkFormat *format)
{
    g_autoptr(GError) error = NULL;
    SgBackend *backend = sg_cuda_kind.open(0, &error);

    g_assert_no_error(error);
    if (format)
        backend->network_format = format;
    return backend;
}

static GPtrArray *new_backends(void)
{
    if (skip_without_card())
        return NULL;
    GPtrArray *backends = g_ptr_array_new_with_free_func((GDestroyNotify)sg_backend_free);
    SgBackend *best = new_backend(NULL);

    g_ptr_array_add(backends, best);
    if (best->network_format->precision == SG_PRECISION_FLOAT)
        return backends;
    best->network_format = &sg_half_squares;
    g_setenv("STILLGRAIN_COMMON_KERNELS", "1", TRUE);
    g_ptr_array_add(backends, new_backend(&sg_half_squares));
    g_unsetenv("STILLGRAIN_COMMON_KERNELS");
    g_ptr_array_add(backends, new_backend(&sg_float_squares));
    return backends;
}

/* The stage checks take one command at a time, so they meet no chain. The sizes give a strip's
 * edges, its shortest pieces, and the layer's corners each a turn. */
static void check_chains(gconstpointer quality)
{
    const int sizes[][2] = {{1, 1}, {122, 9}, {7, 301}, {253, 41}};

    for (gsize i = 0; i < G_N_ELEMENTS(sizes) && !skip_without_card(); i++) {
        g_autoptr(Picture) clean = picture_new_photo(sizes[i][0], sizes[i][1], 3);
        g_autoptr(Picture) noisy = picture_new_noisy(clean, 25 * LEVEL, 1);
        g_autoptr(Picture) chained = denoise(noisy, "device=cuda sigma=25", quality);
        g_autoptr(Trial) trial = trial_new(noisy, "sigma=25 %s", (const char *)quality);
        SgBackend *backend = new_backend(NULL);
        SgNetworkFormat unchained = *backend->network_format;
        g_autoptr(SgDevice) apart = sg_device_new_for_backend(backend);

        unchained.can_chain = NULL;
        backend->network_format = &unchained;
        const double difference = picture_largest_difference(chained, trial_run_on(trial, apart));

        g_test_message("%.3f levels at most", difference / LEVEL);
        g_assert_cmpfloat(difference, <=, 0.5 * LEVEL);
    }
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *ptx = NULL;

    g_test_init(&argc, &argv, NULL);
    if (argc > 1) {
        g_file_get_contents(argv[1], &ptx, NULL, &error);
        g_assert_no_error(error);
        sg_kernel_image.fatbin = ptx;
    }
    g_test_add_data_func("/cuda/stages/small/chains-fast", "quality=fast", check_chains);
    g_test_add_data_func("/cuda/stages/small/chains-balanced", "quality=balanced", check_chains);
    g_test_add_data_func("/cuda/stages/small/chains-dncnn", "method=dncnn", check_chains);
    add_stage_checks("cuda", new_backends);
    add_card_checks("cuda");
    return g_test_run();
}
