#include "tests/support/stand-in-driver.h"

#include "cuda/blocks.h"
#include "fallback/cpu-stages.h"

#define DECLARE(name, ...) SgCuResult name(__VA_ARGS__);
SG_DRIVER_FUNCTIONS(DECLARE)

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters): the driver's signatures are given

static StandIn state;
static void *device_memory;  /* the engine holds one allocation at a time */
static guint8 *device_block; /* in which that is aligned */
static void *host_memory;
static const char *kernel; /* that was looked up last */

/* Or `auto` would go on to the machine's own card when this one fails. */
__attribute__((constructor)) static void hide_vulkan_drivers(void)
{
    g_setenv("VK_LOADER_DRIVERS_DISABLE", "*", TRUE);
}

StandIn *stand_in_reset(void)
{
    state = (StandIn){.version = 13000,
                      .card_count = 1,
                      .name = STAND_IN_NAME,
                      .capability = 86,
                      .memory_bytes = G_MAXSIZE,
                      .failure = SG_CU_UNKNOWN,
                      .held_bytes = state.held_bytes};
    return &state;
}

static SgCuResult count_call(const char *name)
{
    if (state.log)
        g_ptr_array_add(state.log,
                        (gpointer)(g_str_equal(name, "cuLaunchKernelEx") ? kernel : name));
    state.calls++;
    gboolean fails =
        state.failing_call > 0 && (state.stays_failed ? state.calls >= state.failing_call
                                                      : state.calls == state.failing_call);
    return fails ? state.failure : SG_CU_SUCCESS;
}

/* Defines a call that does `work` unless it is the one to fail. */
#define CALL(name, parameters, work)                                                               \
    SgCuResult name parameters                                                                     \
    {                                                                                              \
        SgCuResult result = count_call(#name);                                                     \
        if (result == SG_CU_SUCCESS)                                                               \
            (work);                                                                                \
        return result;                                                                             \
    }
#define NOTHING (void)0
#define HANDLE ((void *)&state)

SgCuResult cuGetErrorString(SgCuResult result, const char **text)
{
    *text = "a fault that the test asked for";
    return SG_CU_SUCCESS;
}

static void free_device_memory(void)
{
    g_clear_pointer(&device_block, g_free);
    device_memory = NULL;
    state.held_bytes = 0;
}

/* As in the real driver, this frees all, whatever failed before. */
SgCuResult cuDevicePrimaryCtxRelease_v2(int device)
{
    free_device_memory();
    g_clear_pointer(&host_memory, g_free);
    return count_call(G_STRFUNC);
}

static SgCuResult allocate(SgCuAddress *address, size_t bytes)
{
    if (bytes > state.memory_bytes)
        return SG_CU_OUT_OF_MEMORY;
    free_device_memory();
    device_block = g_malloc0(bytes + SG_CACHE_LINE);
    device_memory = device_block + -(guintptr)device_block % SG_CACHE_LINE;
    state.held_bytes = bytes;
    *address = 1; /* addresses are offsets from here */
    return SG_CU_SUCCESS;
}

static void *allocate_host(size_t bytes)
{
    g_free(host_memory);
    host_memory = g_malloc0(bytes);
    return host_memory;
}

static uint8_t *locate(SgCuAddress address, size_t bytes)
{
    g_assert_cmpuint(address - 1 + bytes, <=, state.held_bytes);
    return (uint8_t *)device_memory + address - 1;
}

static void download(uint8_t *to, const uint8_t *from, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        to[i] = from[i] + state.download_error;
}

static void run_kernel(const SgCuLaunch *launch, void **parameters)
{
    static _Alignas(SG_CACHE_LINE) uint8_t scratch[SG_SCRATCH_BYTES];
    static SgRowLock locks[SG_ROW_LOCKS];
    const SgCommand *command = parameters[1];
    SgWorker worker = {locate(*(SgCuAddress *)parameters[0], 0), scratch, .locks = locks};
    /* The vector stages have no half precision. */
    gboolean can_be_fast = state.is_fast && command->stage < SG_STAGE_ENTER;
    const int count = g_str_has_suffix(kernel, "_pixels") ? 2 : 1;

    /* tests/cuda/test_occupancy.py holds the shared memory that kernels declare to this limit. */
    g_assert_cmpuint(launch->shared_bytes, <=, SG_MAX_SHARED_BYTES);
    for (int i = 0; i < count && !state.computes_nothing; i++)
        sg_cpu_run(can_be_fast ? sg_cpu_stages_get(0) : &sg_reference_stages, &worker, command + i);
}

static SgCuResult initialize(void)
{
    if (state.on_init)
        state.on_init(&state);
    return state.card_count ? SG_CU_SUCCESS : SG_CU_NO_DEVICE;
}

// clang-format off
CALL(cuDriverGetVersion, (int *version), *version = state.version)
CALL(cuInit, (unsigned flags), result = initialize())
CALL(cuDeviceGetCount, (int *count), *count = state.card_count)
CALL(cuDeviceGet, (int *device, int number), *device = number)
CALL(cuDeviceGetName, (char *name, int length, int device), g_strlcpy(name, state.name, length))
CALL(cuDeviceGetAttribute, (int *value, int attribute, int device),
     *value = attribute == SG_CU_DEVICE_CAPABILITY_MAJOR ? state.capability / 10
                                                         : state.capability % 10)
CALL(cuDevicePrimaryCtxRetain, (SgCuContext **context, int device), *context = HANDLE)
CALL(cuCtxSetCurrent, (SgCuContext *context), NOTHING)
CALL(cuModuleLoadData, (SgCuModule **module, const void *image),
     state.refuses_kernels ? (void)(result = SG_CU_NO_BINARY_FOR_GPU) : (void)(*module = HANDLE))
CALL(cuModuleUnload, (SgCuModule *module), NOTHING)
CALL(cuModuleGetFunction, (SgCuFunction **function, SgCuModule *module, const char *name),
     (kernel = g_intern_string(name), *function = HANDLE))
CALL(cuFuncGetAttribute, (int *value, int attribute, SgCuFunction *function),
     *value = state.capability)
CALL(cuFuncSetAttribute, (SgCuFunction *function, int attribute, int value), NOTHING)
CALL(cuMemGetInfo_v2, (size_t *free_bytes, size_t *total_bytes),
     *free_bytes = *total_bytes = state.told_bytes ? state.told_bytes : state.memory_bytes)
CALL(cuMemAlloc_v2, (SgCuAddress *address, size_t bytes), result = allocate(address, bytes))
CALL(cuMemFree_v2, (SgCuAddress address), free_device_memory())
CALL(cuMemAllocHost_v2, (void **pointer, size_t bytes), *pointer = allocate_host(bytes))
CALL(cuMemFreeHost, (void *pointer), NOTHING)
CALL(cuMemcpyHtoDAsync_v2, (SgCuAddress to, const void *from, size_t bytes, SgCuStream *stream),
     memcpy(locate(to, bytes), from, bytes))
CALL(cuMemcpyDtoHAsync_v2, (void *to, SgCuAddress from, size_t bytes, SgCuStream *stream),
     download(to, locate(from, bytes), bytes))
CALL(cuStreamCreate, (SgCuStream **stream, unsigned flags), *stream = HANDLE)
CALL(cuStreamDestroy_v2, (SgCuStream *stream), NOTHING)
CALL(cuStreamSynchronize, (SgCuStream *stream), NOTHING)
CALL(cuStreamWaitEvent, (SgCuStream *stream, SgCuEvent *event, unsigned flags), NOTHING)
CALL(cuEventCreate, (SgCuEvent **event, unsigned flags), *event = HANDLE)
CALL(cuEventDestroy_v2, (SgCuEvent *event), NOTHING)
CALL(cuEventRecord, (SgCuEvent *event, SgCuStream *stream), NOTHING)
CALL(cuEventElapsedTime, (float *milliseconds, SgCuEvent *start, SgCuEvent *end), *milliseconds = 0)
CALL(cuLaunchKernelEx, (const SgCuLaunch *launch, SgCuFunction *function, void **parameters,
                        void **extra), run_kernel(launch, parameters))
// clang-format on
// NOLINTEND(misc-unused-parameters)
