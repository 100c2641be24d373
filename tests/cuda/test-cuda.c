#include "cuda/cuda-backend.h"
#include "tests/engine/checks.h"
#include "tests/support/trial.h"

static SgBackend *new_backend(const SgNetworkFormat *format)
{
    g_autoptr(GError) error = NULL;
    SgBackend *backend = sg_cuda_kind.open(0, &error);

    g_assert_no_error(error);
    backend->network_format = format;
    return backend;
}

static GPtrArray *new_backends(void)
{
    if (skip_without_card())
        return NULL;
    GPtrArray *backends = g_ptr_array_new_with_free_func((GDestroyNotify)sg_backend_free);
    g_ptr_array_add(backends, new_backend(&sg_half_squares));
    g_setenv("STILLGRAIN_COMMON_KERNELS", "1", TRUE);
    g_ptr_array_add(backends, new_backend(&sg_half_squares));
    g_unsetenv("STILLGRAIN_COMMON_KERNELS");
    g_ptr_array_add(backends, new_backend(&sg_float_squares));
    return backends;
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_stage_checks("cuda", new_backends);
    add_card_checks("cuda");
    return g_test_run();
}
