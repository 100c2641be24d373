#define _DEFAULT_SOURCE /* for madvise() */
#include "base/allocate.h"

#include "base/error.h"
#include "base/i18n.h"

#ifdef __linux__
#include <sys/mman.h>
#endif

#define HUGE_PAGE_BYTES ((gsize)2 << 20)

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

void sg_ask_for_huge_pages(G_GNUC_UNUSED guint8 *start, G_GNUC_UNUSED gsize bytes)
{
#ifdef __linux__
    const gsize lead = -(guintptr)start % HUGE_PAGE_BYTES;

    if (bytes >= lead + HUGE_PAGE_BYTES)
        madvise(start + lead, (bytes - lead) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES, MADV_HUGEPAGE);
#endif
}
