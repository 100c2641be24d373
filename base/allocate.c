#include "base/allocate.h"

#include "base/error.h"
#include "base/i18n.h"

void *sg_allocate(gsize bytes, GError **error)
{
    void *memory = g_try_malloc(MAX(bytes, 1));

    if (!memory)
        g_set_error(error, SG_ERROR, SG_ERROR_MEMORY,
                    _("There is not enough memory: denoising needs %d MB more. Close other images "
                      "or programs."),
                    (int)(bytes >> 20) + 1);
    return memory;
}
