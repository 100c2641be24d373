#include "batch/channel/card-memory.h"

#include <gmodule.h>
#include <string.h>

#ifdef G_OS_WIN32
#define CUDA_LIBRARY "nvcuda.dll"
#else
#define CUDA_LIBRARY "libcuda.so.1"
#endif
#define SMALL_CARD_BYTES ((guint64)4 << 30)

static guint64 ask_cuda(const char *device)
{
    gboolean may_be_cuda = g_str_equal(device, "auto") || g_str_has_prefix(device, "cuda");
    GModule *driver =
        may_be_cuda ? g_module_open(CUDA_LIBRARY, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL) : NULL;
    const char *colon = strchr(device, ':');
    int (*get_card)(int *card, int number) = NULL, (*get_memory)(size_t *bytes, int card) = NULL;
    int card = 0;
    size_t bytes = 0;

    /* Both give 0 for success. */
    if (driver && g_module_symbol(driver, "cuDeviceGet", (gpointer *)&get_card) &&
        g_module_symbol(driver, "cuDeviceTotalMem_v2", (gpointer *)&get_memory) &&
        get_card(&card, colon ? (int)g_ascii_strtoll(colon + 1, NULL, 10) : 0) == 0 &&
        get_memory(&bytes, card) == 0)
        return bytes;
    return SMALL_CARD_BYTES;
}

guint64 sg_card_measure_memory(const char *device, SgDeviceStatus status)
{
    return status.is_gpu && status.card_bytes == 0 ? ask_cuda(device) : status.card_bytes;
}
