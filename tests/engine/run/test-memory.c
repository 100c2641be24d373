/* When the host's memory runs out, a job ends with an error and has written nothing. A stack
 * needs no more for being long. */
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

#include "base/error.h"
#include "engine/run/device-backend.h"
#include "fallback/cpu-backend.h"
#include "tests/support/burst.h"
#include "tests/support/made-up-layer.h"
#include "tests/support/trial.h"

#include <errno.h>
#include <malloc.h>
#include <math.h>
#include <sys/resource.h>

/* Like all users of GLib, the engine aborts where less than this is refused. */
#define LARGE_BYTES (256 << 10)

static int large_count, failing_allocation; /* counted from 1; 0 for none */
static int is_watching;
static double peak_bytes;

static double count_bytes_in_use(void)
{
    const struct mallinfo2 info = mallinfo2();
    return (double)(info.uordblks + info.hblkhd);
}

static gboolean is_refused(size_t bytes)
{
    if (bytes >= LARGE_BYTES && g_atomic_int_get(&is_watching))
        peak_bytes = fmax(peak_bytes, count_bytes_in_use() + (double)bytes);
    if (bytes < LARGE_BYTES || g_atomic_int_add(&large_count, 1) + 1 != failing_allocation)
        return FALSE;
    errno = ENOMEM;
    return TRUE;
}

/* These take the place of glibc's, for GLib too. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-inconsistent-declaration-parameter-name)
void *__libc_malloc(size_t bytes), *__libc_calloc(size_t count, size_t bytes);
void *__libc_realloc(void *block, size_t bytes), *__libc_memalign(size_t alignment, size_t bytes);

void *malloc(size_t bytes)
{
    return is_refused(bytes) ? NULL : __libc_malloc(bytes);
}

void *calloc(size_t count, size_t bytes)
{
    return is_refused(count * bytes) ? NULL : __libc_calloc(count, bytes);
}

void *realloc(void *block, size_t bytes)
{
    return is_refused(bytes) ? NULL : __libc_realloc(block, bytes);
}

int posix_memalign(void **block, size_t alignment, size_t bytes)
{
    *block = is_refused(bytes) ? NULL : __libc_memalign(alignment, bytes);
    return *block ? 0 : ENOMEM;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-inconsistent-declaration-parameter-name)

/* The layer is large enough for a full sample. Returns whether the job succeeded. */
static gboolean run_with_refusal(const char *settings, int allocation)
{
    g_autoptr(MadeUp) made_up = made_up_new(6000, 4000, settings);
    g_autoptr(SgDevice) device = sg_device_new(&made_up->settings, 1, NULL);
    g_autoptr(GError) error = NULL;

    made_up->job.rect = (SgRect){3000, 2000, 64, 64};
    large_count = 0;
    failing_allocation = allocation;
    gboolean is_done = made_up_run(made_up, device, NULL, &error);
    failing_allocation = 0;

    g_assert_cmpint(large_count, >=, allocation);
    if (is_done) {
        made_up_assert_denoised(made_up);
    } else {
        g_assert_error(error, SG_ERROR, SG_ERROR_MEMORY);
        g_assert_cmpuint(made_up->written_pixels, ==, 0);
    }
    return is_done;
}

static void check_each_allocation_failing(const char *settings)
{
    int errors = 0;

    g_assert_true(run_with_refusal(settings, 0));
    for (int allocation = large_count; allocation > 0; allocation--)
        errors += !run_with_refusal(settings, allocation);
    g_assert_cmpint(errors, >, 0);
}

/* With a set number of threads, whose stacks count as address space, any machine must pass. */
static void check_one_gigabyte(const char *settings)
{
    g_autoptr(MadeUp) made_up = made_up_new(6000, 4000, settings);
    g_autoptr(SgDevice) device =
        sg_device_new_for_backend(sg_cpu_backend_new(sg_cpu_stages_get(0), 4));
    g_autoptr(GError) error = NULL;
    struct rlimit before;

    /* One whole tile needs as much as all of them. */
    if (!is_full_run())
        made_up->job.rect = (SgRect){2000, 1000, 1536, 640};
    g_assert_no_errno(getrlimit(RLIMIT_AS, &before));
    g_assert_no_errno(setrlimit(RLIMIT_AS, &(struct rlimit){1000000000, before.rlim_max}));
    made_up_run(made_up, device, NULL, &error);
    g_assert_no_errno(setrlimit(RLIMIT_AS, &before));

    g_assert_no_error(error);
    made_up_assert_denoised(made_up);
}

/* In 8 bits, so that the test's own result is not refused. */
static Burst *new_burst(int count)
{
    Burst *burst = burst_new((Shooting){448, 320, 1, landscape, 0.03}, count,
                             "device=cpu method=nlm quality=fast");

    for (int i = 0; i < count; i++)
        burst_replace(burst, i, picture_convert(burst->pictures->pdata[i], SG_SAMPLE_U8));
    return burst;
}

static void test_stack_allocations(void)
{
    g_autoptr(Burst) burst = new_burst(2);
    int errors = 0;

    large_count = 0;
    burst_run(burst);
    for (int allocation = large_count; allocation > 0; allocation--) {
        g_autoptr(GError) error = NULL;

        g_clear_pointer(&burst->device, sg_device_free);
        large_count = 0;
        failing_allocation = allocation;
        errors += !burst_try(burst, &error);
        failing_allocation = 0;
        if (error)
            g_assert_error(error, SG_ERROR, SG_ERROR_MEMORY);
    }
    g_assert_cmpint(errors, >, 0);
}

/* Until the second frame is read, several threads allocate at once, and their peak is chance. */
static gboolean watch_after_start(double fraction, gpointer count)
{
    if (fraction * (*(int *)count + 1) >= 2)
        g_atomic_int_set(&is_watching, TRUE);
    return TRUE;
}

static double measure_stack_peak(int count)
{
    g_autoptr(Burst) burst = new_burst(count);

    burst_run(burst);
    burst->job.progress = watch_after_start;
    burst->job.user_data = &count;
    peak_bytes = 0;

    const double before = count_bytes_in_use();
    g_autoptr(SgMerged) merged = sg_stack_merge(burst->device, &burst->job, NULL);
    g_atomic_int_set(&is_watching, FALSE);
    g_assert_nonnull(merged);
    return peak_bytes - before;
}

/* Eight more frames would be 1.1 MB. */
static void test_stack_length(void)
{
    const double few = measure_stack_peak(4);

    g_assert_cmpfloat(few, >, 1e6);
    g_assert_cmpfloat(measure_stack_peak(12), <, few + 0.5e6);
}

int main(int argc, char **argv)
{
    mallopt(M_ARENA_MAX, 1); /* or each thread reserves 64 MB that it never uses */
    g_test_init(&argc, &argv, NULL);
    add_for_each_method("memory/each-allocation", "cpu", check_each_allocation_failing);
    add_for_methods(QUICK_METHODS, "memory/one-gigabyte", "cpu", check_one_gigabyte);
    g_test_add_func("/memory/each-allocation/stack", test_stack_allocations);
    g_test_add_func("/memory/long-stack", test_stack_length);
    return g_test_run();
}
