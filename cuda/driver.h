/* The part of NVIDIA's driver API that Stillgrain calls. It is declared here, after the API's
 * reference, so that the host code builds without a toolkit and runs without a driver. */
#pragma once

#include <glib.h>

typedef enum {
    SG_CU_SUCCESS = 0,
    SG_CU_INVALID_VALUE = 1,
    SG_CU_OUT_OF_MEMORY = 2,
    SG_CU_STUB_LIBRARY = 34,
    SG_CU_NO_DEVICE = 100,
    SG_CU_NO_BINARY_FOR_GPU = 209,
    SG_CU_LAUNCH_TIMEOUT = 702,
    SG_CU_UNKNOWN = 999,
} SgCuResult;

#define SG_CU_DEVICE_MULTIPROCESSORS 16
#define SG_CU_DEVICE_CAPABILITY_MAJOR 75
#define SG_CU_DEVICE_CAPABILITY_MINOR 76
#define SG_CU_FUNCTION_PTX_VERSION 5
#define SG_CU_FUNCTION_MAX_DYNAMIC_SHARED_BYTES 8
#define SG_CU_LAUNCH_PROGRAMMATIC_SERIALIZATION 6
#define SG_CU_STREAM_NON_BLOCKING 1

typedef guint64 SgCuAddress;
typedef struct SgCuContext SgCuContext;
typedef struct SgCuModule SgCuModule;
typedef struct SgCuFunction SgCuFunction;
typedef struct SgCuStream SgCuStream;
typedef struct SgCuEvent SgCuEvent;

typedef struct {
    int id;
    union {
        guint64 room[8];
        int number;
    } value;
} SgCuLaunchAttribute;

typedef struct {
    unsigned grid[3], block[3], shared_bytes;
    SgCuStream *stream;
    SgCuLaunchAttribute *attributes;
    unsigned attribute_count;
} SgCuLaunch;

/* Each entry gives a symbol of the library and its parameters. All return SgCuResult. */
// clang-format off
#define SG_DRIVER_FUNCTIONS(ENTRY) \
    ENTRY(cuGetErrorString, SgCuResult result, const char **text) \
    ENTRY(cuDriverGetVersion, int *version) \
    ENTRY(cuInit, unsigned flags) \
    ENTRY(cuDeviceGetCount, int *count) \
    ENTRY(cuDeviceGet, int *device, int number) \
    ENTRY(cuDeviceGetName, char *name, int length, int device) \
    ENTRY(cuDeviceGetAttribute, int *value, int attribute, int device) \
    ENTRY(cuDevicePrimaryCtxRetain, SgCuContext **context, int device) \
    ENTRY(cuDevicePrimaryCtxRelease_v2, int device) \
    ENTRY(cuCtxSetCurrent, SgCuContext *context) \
    ENTRY(cuModuleLoadData, SgCuModule **module, const void *image) \
    ENTRY(cuModuleUnload, SgCuModule *module) \
    ENTRY(cuModuleGetFunction, SgCuFunction **function, SgCuModule *module, const char *name) \
    ENTRY(cuFuncGetAttribute, int *value, int attribute, SgCuFunction *function) \
    ENTRY(cuFuncSetAttribute, SgCuFunction *function, int attribute, int value) \
    ENTRY(cuMemGetInfo_v2, size_t *free_bytes, size_t *total_bytes) \
    ENTRY(cuMemAlloc_v2, SgCuAddress *address, size_t bytes) \
    ENTRY(cuMemFree_v2, SgCuAddress address) \
    ENTRY(cuMemAllocHost_v2, void **pointer, size_t bytes) \
    ENTRY(cuMemFreeHost, void *pointer) \
    ENTRY(cuMemcpyHtoDAsync_v2, SgCuAddress to, const void *from, size_t bytes, SgCuStream *stream) \
    ENTRY(cuMemcpyDtoHAsync_v2, void *to, SgCuAddress from, size_t bytes, SgCuStream *stream) \
    ENTRY(cuStreamCreate, SgCuStream **stream, unsigned flags) \
    ENTRY(cuStreamDestroy_v2, SgCuStream *stream) \
    ENTRY(cuStreamSynchronize, SgCuStream *stream) \
    ENTRY(cuStreamWaitEvent, SgCuStream *stream, SgCuEvent *event, unsigned flags) \
    ENTRY(cuEventCreate, SgCuEvent **event, unsigned flags) \
    ENTRY(cuEventDestroy_v2, SgCuEvent *event) \
    ENTRY(cuEventRecord, SgCuEvent *event, SgCuStream *stream) \
    ENTRY(cuEventElapsedTime, float *milliseconds, SgCuEvent *start, SgCuEvent *end) \
    ENTRY(cuLaunchKernelEx, const SgCuLaunch *launch, SgCuFunction *function, void **parameters, \
          void **extra)
// clang-format on

typedef struct {
#define SG_DRIVER_FIELD(name, ...) SgCuResult (*name)(__VA_ARGS__);
    SG_DRIVER_FUNCTIONS(SG_DRIVER_FIELD)
#undef SG_DRIVER_FIELD
} SgDriver;

/* Loads and starts a driver that can run the embedded kernels. Fails with SG_ERROR_NO_DRIVER where
 * there is no driver or no card. The library stays loaded: unloading it is not safe. */
gboolean sg_driver_open(SgDriver *driver, GError **error);

/* Turns a failed result into an error that names the card or driver, and the function. */
gboolean sg_driver_check(const SgDriver *driver, SgCuResult result, const char *subject,
                         const char *function, GError **error);

/* The oldest driver series that runs the embedded kernels, such as 580. */
int sg_driver_needed_series(void);
