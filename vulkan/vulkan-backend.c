#include "vulkan/vulkan-backend.h"

#include "base/error.h"
#include "base/i18n.h"
#include "vulkan/slot.h"

/* A tile is also the step of the progress bar, and of canceling. */
#define SEPARATE_TILE_PX 2048
#define INTEGRATED_TILE_PX 1024

typedef struct {
    SgBackend backend;
    SgVulkan vulkan;
    SgVulkanCard card;
    SgVulkanTraits traits;
    SgVulkanMemory memory;
    SgVulkanPipelines pipelines;
    SgVulkanSlot slots[SG_SLOTS];
} Backend;

static uint8_t *reserve(SgBackend *backend, gsize shared_bytes, gsize total_bytes, GError **error)
{
    Backend *own = (Backend *)backend;
    uint8_t *host = sg_vulkan_memory_reserve(&own->memory, shared_bytes, total_bytes, error);

    if (host)
        sg_vulkan_pipelines_bind(&own->pipelines, own->memory.own.handle,
                                 own->memory.commands.handle);
    return host;
}

static gboolean submit(SgBackend *backend, int slot, const SgProgram *program, GError **error)
{
    return sg_vulkan_slot_submit(&((Backend *)backend)->slots[slot], program, error);
}

static gboolean finish(SgBackend *backend, int index, double *kernel_seconds, GError **error)
{
    SgVulkanSlot *slot = &((Backend *)backend)->slots[index];

    if (!sg_vulkan_slot_finish(slot, kernel_seconds, error))
        return FALSE;
    for (guint i = 0; backend->launch_log && i < slot->dispatches->len; i++) {
        const SgVulkanDispatch *dispatch = &g_array_index(slot->dispatches, SgVulkanDispatch, i);
        SgLaunchTime launch = {g_intern_string(dispatch->launch.name), dispatch->seconds,
                               dispatch->starts_submission};
        g_array_append_val(backend->launch_log, launch);
    }
    return TRUE;
}

/* Submissions cannot be recalled. A lost device counts as idle. */
static void abandon(SgBackend *backend)
{
    const SgVulkan *vulkan = &((Backend *)backend)->vulkan;

    if (vulkan->device)
        vulkan->vkDeviceWaitIdle(vulkan->device);
}

static void free_backend(SgBackend *backend)
{
    Backend *own = (Backend *)backend;

    abandon(backend);
    for (int i = 0; i < SG_SLOTS; i++)
        sg_vulkan_slot_clear(&own->slots[i]);
    sg_vulkan_pipelines_clear(&own->pipelines);
    sg_vulkan_memory_clear(&own->memory);
    sg_vulkan_close(&own->vulkan);
    g_free(own->traits.driver);
    g_free(backend->details);
    g_free(backend->name);
    g_free(own);
}

static gboolean find_card(Backend *own, int number, gboolean takes_software, GError **error)
{
    guint hardware_count = 0;
    g_autoptr(GArray) cards = sg_vulkan_find_cards(&own->vulkan, &hardware_count, error);

    if (!cards)
        return FALSE;

    const int count = (int)(takes_software ? cards->len : hardware_count);
    if (number >= count) {
        g_set_error(error, SG_ERROR, count ? SG_ERROR_DEVICE : SG_ERROR_NO_DRIVER,
                    _("There is no card vulkan:%d. Vulkan finds %d, numbered from 0."), number,
                    count);
        return FALSE;
    }
    own->card = g_array_index(cards, SgVulkanCard, number);
    own->vulkan.subject = own->backend.name = g_strdup(own->card.name);
    return TRUE;
}

static gboolean start_parts(Backend *own, GError **error)
{
    own->memory = (SgVulkanMemory){&own->vulkan, &own->card, .traits = &own->traits};
    own->pipelines = (SgVulkanPipelines){&own->vulkan, &own->card, .traits = &own->traits};
    if (!sg_vulkan_memory_init(&own->memory, error) ||
        !sg_vulkan_pipelines_init(&own->pipelines, error))
        return FALSE;
    for (int i = 0; i < SG_SLOTS; i++) {
        own->slots[i] = (SgVulkanSlot){&own->pipelines, .memory = &own->memory};
        if (!sg_vulkan_slot_init(&own->slots[i], error))
            return FALSE;
    }
    return TRUE;
}

static char *describe(const Backend *own)
{
    const SgVulkanTraits *traits = &own->traits;

    return g_strdup_printf(
        "driver=\"%s\" chip=%04x:%04x subgroup=%d matrices=%dx%dx%d shared-kb=%d budget-mb=%d "
        "copies=%s",
        traits->driver, own->card.properties.vendorID, own->card.properties.deviceID,
        traits->subgroup_size, traits->matrix.m, traits->matrix.n, traits->matrix.k,
        traits->shared_bytes >> 10, (int)(own->memory.budget_bytes >> 20),
        own->memory.is_shared ? "no" : "yes");
}

static SgBackend *open_device(int number, gboolean takes_software, GError **error)
{
    Backend *own = g_new0(Backend, 1);
    g_autoptr(SgBackend) backend = &own->backend;

    *backend = (SgBackend){.is_gpu = TRUE,
                           .reserve = reserve,
                           .submit = submit,
                           .finish = finish,
                           .abandon = abandon,
                           .free = free_backend};
    if (!sg_vulkan_open(&own->vulkan, error) || !find_card(own, number, takes_software, error) ||
        !sg_vulkan_start_card(&own->vulkan, &own->card, &own->traits, error) ||
        !start_parts(own, error))
        return NULL;
    backend->details = describe(own);
    backend->network_format = own->traits.matrix.m > 0 ? &sg_half_squares : &sg_float_squares;
    backend->tile_px = own->card.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU
                           ? SEPARATE_TILE_PX
                           : INTEGRATED_TILE_PX;
    backend->budget_bytes = own->memory.budget_bytes;
    backend->card_bytes = own->memory.card_bytes;
    return g_steal_pointer(&backend);
}

static SgBackend *open_card(int number, GError **error)
{
    return open_device(number, FALSE, error);
}

static SgBackend *open_any(int number, GError **error)
{
    return open_device(number, TRUE, error);
}

static GStrv list_devices(gboolean takes_software, guint *hardware_count, GError **error)
{
    g_auto(SgVulkan) vulkan = {0};
    g_autoptr(GArray) cards = sg_vulkan_open(&vulkan, error)
                                  ? sg_vulkan_find_cards(&vulkan, hardware_count, error)
                                  : NULL;
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();

    if (!cards)
        return NULL;
    for (guint i = 0; i < (takes_software ? cards->len : *hardware_count); i++)
        g_strv_builder_add(names, g_array_index(cards, SgVulkanCard, i).name);
    return g_strv_builder_end(names);
}

static GStrv list_cards(GError **error)
{
    return list_devices(FALSE, &(guint){0}, error);
}

static GStrv list_any(guint *hardware_count, GError **error)
{
    return list_devices(TRUE, hardware_count, error);
}

const SgBackendKind sg_vulkan_kind = {.name = "vulkan",
                                      .start_seconds = SG_VULKAN_START_SECONDS,
                                      .list = list_cards,
                                      .open = open_card,
                                      .may_be_slow = TRUE,
                                      .list_any = list_any,
                                      .open_any = open_any};
