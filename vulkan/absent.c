/* Takes the back end's place in a build without Vulkan. */
#include "vulkan/vulkan-backend.h"

#include "base/error.h"
#include "base/i18n.h"

static GStrv list_none(GError **error)
{
    g_set_error_literal(error, SG_ERROR, SG_ERROR_NO_DRIVER,
                        _("This Stillgrain was built without Vulkan."));
    return NULL;
}

static SgBackend *open_none(G_GNUC_UNUSED int number, GError **error)
{
    list_none(error);
    return NULL;
}

const SgBackendKind sg_vulkan_kind = {.name = "vulkan",
                                      .start_seconds = SG_VULKAN_START_SECONDS,
                                      .list = list_none,
                                      .open = open_none};
