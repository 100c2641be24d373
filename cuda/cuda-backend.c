/* Each slot has a stream, so its transfers overlap the other slot's kernels. Kernels of different
 * slots share scratch memory, and an event keeps them in order. */
#include "cuda/cuda-backend.h"

#include "base/error.h"
#include "base/i18n.h"
#include "cuda/driver.h"
#include "cuda/kernel-image.h"
#include "cuda/launch.h"

#define TILE_PX 2048
#define BUDGET_BYTES ((gsize)768 << 20)
#define HOPPER_CAPABILITY 90
/* The GTX 16 series and its relatives have the tensor cores' instructions, but run them several
 * times slower than plain arithmetic. Only their names tell them from the RTX 20 series. */
#define NAMES_WITHOUT_TENSOR_CORES "GTX|MX\\d|\\bT\\d{3}|30HX"

typedef struct {
    SgCuStream *stream;
    SgCuEvent *kernels_start, *kernels_end;
} Slot;

typedef struct {
    SgBackend backend;
    SgDriver driver;
    int count; /* of all cards */
    int device;
    int capability; /* 86 for 8.6 */
    SgChip chip;
    gboolean overlaps_kernels;
    SgNetworkFormat format;
    SgCuContext *context;
    SgCuModule *module;
    Slot slots[SG_SLOTS];
    SgCuAddress memory;
    void *pinned; /* the host's view of the start of `memory` */
    gsize memory_bytes, pinned_bytes;
} Card;

#define TRY(function, ...)                                                                         \
    sg_driver_check(&card->driver, card->driver.function(__VA_ARGS__), card->backend.name,         \
                    #function, error)

/* A context belongs to a thread, and callers may change threads between jobs. */
static gboolean enter(Card *card, GError **error)
{
    return TRY(cuCtxSetCurrent, card->context);
}

static void free_memory(Card *card)
{
    if (card->memory)
        card->driver.cuMemFree_v2(card->memory);
    card->memory = card->memory_bytes = 0;
}

static void free_pinned(Card *card)
{
    g_clear_pointer(&card->pinned, card->driver.cuMemFreeHost);
    card->pinned_bytes = 0;
}

/* Pinning is slow, so that memory stays when only the card's grows. */
static uint8_t *reserve(SgBackend *backend, gsize shared_bytes, gsize total_bytes, GError **error)
{
    Card *card = (Card *)backend;
    SgCuAddress memory = 0;
    void *pinned = NULL;

    if (!enter(card, error))
        return NULL;
    if (total_bytes > card->memory_bytes) {
        free_memory(card);
        if (!TRY(cuMemAlloc_v2, &memory, total_bytes))
            return NULL;
        card->memory = memory;
        card->memory_bytes = total_bytes;
    }
    if (shared_bytes > card->pinned_bytes) {
        free_pinned(card);
        if (!TRY(cuMemAllocHost_v2, &pinned, shared_bytes))
            return NULL;
        card->pinned = pinned;
        card->pinned_bytes = shared_bytes;
    }
    return card->pinned;
}

static gboolean run_commands(Card *card, SgCuStream *stream, GArray *commands, GError **error)
{
    SgCuLaunchAttribute overlap = {SG_CU_LAUNCH_PROGRAMMATIC_SERIALIZATION, {.number = 1}};

    for (guint i = 0; i < commands->len;) {
        SgCommand *command = &g_array_index(commands, SgCommand, i);
        const SgLaunch launch = sg_launch_for(command, (int)(commands->len - i), card->chip);
        const SgCuLaunch shape = {.grid = {launch.grid[0], launch.grid[1], launch.grid[2]},
                                  .block = {launch.block[0], launch.block[1], 1},
                                  .shared_bytes = launch.shared_bytes,
                                  .stream = stream,
                                  .attributes = &overlap,
                                  .attribute_count = card->overlaps_kernels && i > 0};
        SgCuFunction *kernel = NULL;

        if (!TRY(cuModuleGetFunction, &kernel, card->module, launch.kernel) ||
            (launch.shared_bytes > SG_MAX_SHARED_BYTES &&
             !TRY(cuFuncSetAttribute, kernel, SG_CU_FUNCTION_MAX_DYNAMIC_SHARED_BYTES,
                  SG_HOPPER_SHARED_BYTES)) ||
            !TRY(cuLaunchKernelEx, &shape, kernel, (void *[]){&card->memory, command}, NULL))
            return FALSE;
        i += launch.commands;
    }
    return TRUE;
}

static gboolean submit(SgBackend *backend, int index, const SgProgram *program, GError **error)
{
    Card *card = (Card *)backend;
    const Slot *slot = &card->slots[index];
    const Slot *previous = &card->slots[(index + SG_SLOTS - 1) % SG_SLOTS];
    SgSpan up = program->upload, down = program->download;
    uint8_t *host = card->pinned;

    if (!TRY(cuMemcpyHtoDAsync_v2, card->memory + up.offset, host + up.offset, up.bytes,
             slot->stream) ||
        !TRY(cuStreamWaitEvent, slot->stream, previous->kernels_end, 0) ||
        !TRY(cuEventRecord, slot->kernels_start, slot->stream) ||
        !run_commands(card, slot->stream, program->commands, error))
        return FALSE;
    return TRY(cuEventRecord, slot->kernels_end, slot->stream) &&
           TRY(cuMemcpyDtoHAsync_v2, host + down.offset, card->memory + down.offset, down.bytes,
               slot->stream);
}

static gboolean finish(SgBackend *backend, int index, double *kernel_seconds, GError **error)
{
    Card *card = (Card *)backend;
    const Slot *slot = &card->slots[index];
    float milliseconds = 0;

    if (!TRY(cuStreamSynchronize, slot->stream) ||
        !TRY(cuEventElapsedTime, &milliseconds, slot->kernels_start, slot->kernels_end))
        return FALSE;
    *kernel_seconds += milliseconds / 1000;
    return TRUE;
}

/* Kernels cannot be recalled, but two tiles are soon done. */
static void abandon(SgBackend *backend)
{
    Card *card = (Card *)backend;
    for (int i = 0; i < SG_SLOTS; i++)
        card->driver.cuStreamSynchronize(card->slots[i].stream);
}

/* Failures are ignored here: releasing the context frees whatever is left. */
static void free_backend(SgBackend *backend)
{
    Card *card = (Card *)backend;
    const SgDriver *driver = &card->driver;

    if (card->context) {
        driver->cuCtxSetCurrent(card->context);
        free_memory(card);
        free_pinned(card);
        for (Slot *slot = card->slots; slot < card->slots + SG_SLOTS; slot++) {
            g_clear_pointer(&slot->stream, driver->cuStreamDestroy_v2);
            g_clear_pointer(&slot->kernels_start, driver->cuEventDestroy_v2);
            g_clear_pointer(&slot->kernels_end, driver->cuEventDestroy_v2);
        }
        g_clear_pointer(&card->module, driver->cuModuleUnload);
        driver->cuCtxSetCurrent(NULL);
        driver->cuDevicePrimaryCtxRelease_v2(card->device);
    }
    g_free(backend->name);
    g_free(card);
}

static gboolean find_card(Card *card, int number, GError **error)
{
    char name[256] = "";

    if (!TRY(cuDeviceGetCount, &card->count))
        return FALSE;
    if (number >= card->count) {
        g_set_error(error, SG_ERROR, card->count ? SG_ERROR_DEVICE : SG_ERROR_NO_DRIVER,
                    _("There is no card cuda:%d. The NVIDIA driver finds %d, numbered from 0."),
                    number, card->count);
        return FALSE;
    }
    if (!TRY(cuDeviceGet, &card->device, number) ||
        !TRY(cuDeviceGetName, name, sizeof name - 1, card->device))
        return FALSE;
    g_free(card->backend.name);
    card->backend.name = g_utf8_make_valid(name, -1);
    return TRUE;
}

static gboolean check_capability(Card *card, GError **error)
{
    int major = 0, minor = 0;

    if (!TRY(cuDeviceGetAttribute, &major, SG_CU_DEVICE_CAPABILITY_MAJOR, card->device) ||
        !TRY(cuDeviceGetAttribute, &minor, SG_CU_DEVICE_CAPABILITY_MINOR, card->device))
        return FALSE;

    /* CUDA 13 has dropped the older cards. */
    const gboolean has_pascal = sg_kernel_image.cuda_major < 13;
    card->capability = 10 * major + minor;
    if (card->capability >= (has_pascal ? 60 : 75))
        return TRUE;
    g_set_error(error, SG_ERROR, SG_ERROR_DEVICE,
                _("%s is too old: it has compute capability %d.%d, and this Stillgrain needs %s "
                  "or newer."),
                card->backend.name, major, minor,
                has_pascal ? "6.0 (GTX 10)" : "7.5 (GTX 16, RTX 20)");
    return FALSE;
}

/* The code may be for an older card than this one, and then lacks the newer kernels. The variables
 * let tests and benchmarks run what other cards run. */
static gboolean choose_kernels(Card *card, GError **error)
{
    SgCuFunction *any = NULL;
    int code = 0;

    if (!TRY(cuDeviceGetAttribute, &card->chip.processors, SG_CU_DEVICE_MULTIPROCESSORS,
             card->device) ||
        !TRY(cuModuleGetFunction, &any, card->module, "sg_unpack") ||
        !TRY(cuFuncGetAttribute, &code, SG_CU_FUNCTION_PTX_VERSION, any))
        return FALSE;
    card->overlaps_kernels = code >= SG_OVERLAP_CAPABILITY;
    if (code < SG_TENSOR_CAPABILITY || g_getenv("STILLGRAIN_PLAIN_KERNELS") ||
        (card->capability == SG_TENSOR_CAPABILITY &&
         g_regex_match_simple(NAMES_WITHOUT_TENSOR_CORES, card->backend.name, 0, 0))) {
        card->format = sg_float_squares;
        return TRUE;
    }
    card->format = sg_half_squares;
    card->chip.is_hopper = card->capability == HOPPER_CAPABILITY && code == HOPPER_CAPABILITY &&
                           !g_getenv("STILLGRAIN_COMMON_KERNELS");
    card->format.can_chain = card->chip.is_hopper ? sg_hopper_can_chain : NULL;
    return TRUE;
}

static gboolean start_card(Card *card, GError **error)
{
    size_t free_bytes = 0, total_bytes = 0;

    if (!TRY(cuDevicePrimaryCtxRetain, &card->context, card->device) || !enter(card, error) ||
        !TRY(cuMemGetInfo_v2, &free_bytes, &total_bytes))
        return FALSE;
    card->backend.card_bytes = free_bytes;
    /* On Windows a full card does not refuse memory. It borrows the host's, and crawls. */
    card->backend.budget_bytes = MIN(free_bytes / 4 * 3, BUDGET_BYTES);
    if (!TRY(cuModuleLoadData, &card->module, sg_kernel_image.fatbin)) {
        g_prefix_error(error, _("Stillgrain's kernels need CUDA %d and driver %d or newer. "),
                       sg_kernel_image.cuda_major, sg_driver_needed_series());
        return FALSE;
    }
    for (Slot *slot = card->slots; slot < card->slots + SG_SLOTS; slot++) {
        if (!TRY(cuStreamCreate, &slot->stream, SG_CU_STREAM_NON_BLOCKING) ||
            !TRY(cuEventCreate, &slot->kernels_start, 0) ||
            !TRY(cuEventCreate, &slot->kernels_end, 0))
            return FALSE;
    }
    return TRUE;
}

static SgBackend *open_card(int number, GError **error)
{
    Card *card = g_new0(Card, 1);
    g_autoptr(SgBackend) backend = &card->backend;

    *backend = (SgBackend){
        .name = g_strdup(_("The NVIDIA card")),
        .is_gpu = TRUE,
        .joins_steps = TRUE,
        .network_format = &card->format,
        .tile_px = TILE_PX,
        .reserve = reserve,
        .submit = submit,
        .finish = finish,
        .abandon = abandon,
        .free = free_backend,
    };
    if (!sg_driver_open(&card->driver, error) || !find_card(card, number, error) ||
        !check_capability(card, error) || !start_card(card, error) || !choose_kernels(card, error))
        return NULL;
    return g_steal_pointer(&backend);
}

static GStrv list_cards(GError **error)
{
    Card *card = g_new0(Card, 1);
    g_autoptr(SgBackend) backend = &card->backend;
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();

    *backend = (SgBackend){.name = g_strdup(_("The NVIDIA card")), .free = free_backend};
    if (!sg_driver_open(&card->driver, error))
        return NULL;
    for (int number = 0; number == 0 || number < card->count; number++) {
        if (!find_card(card, number, error))
            return NULL;
        g_strv_builder_add(names, backend->name);
    }
    return g_strv_builder_end(names);
}

/* `bench/run --small-jobs` shows the time to start. */
const SgBackendKind sg_cuda_kind = {
    .name = "cuda", .start_seconds = 0.08, .list = list_cards, .open = open_card};
