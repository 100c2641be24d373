#include "ui/preview/reuse.h"

SgReuse sg_reuse_between(const SgVersion *finished, const SgVersion *wanted)
{
    const double luminance = wanted->luminance, color = wanted->color;

    if (finished->rest != wanted->rest || luminance == color || MAX(luminance, color) <= 100 ||
        MIN(luminance, color) == 0)
        return SG_REUSE_NOTHING;
    if (finished->color == color)
        return SG_REUSE_CHROMA;
    return finished->luminance == luminance ? SG_REUSE_LUMA : SG_REUSE_NOTHING;
}

void sg_reuse_trim_settings(SgReuse reuse, SgSettings *settings)
{
    if (reuse == SG_REUSE_CHROMA)
        settings->color = 0;
    if (reuse == SG_REUSE_LUMA)
        settings->luminance = settings->sharpen = 0;
}

void sg_reuse_complete_cell(SgReuse reuse, const SgCell *finished, SgCell *cell)
{
    sg_changes_copy_part(cell->format, finished->data, reuse == SG_REUSE_CHROMA,
                         cell->width * cell->height, cell->data);
}
