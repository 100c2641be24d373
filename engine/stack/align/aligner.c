#include "engine/stack/align/aligner.h"

#include "engine/stack/align/flow.h"
#include "engine/stack/align/regions.h"
#include "engine/stack/align/tones.h"
#include "stages/program.h"

/* For each pixel of level 0: the patches take 18, and the copies with their makings 32. */
#define BYTES_PER_PIXEL 64
#define PADDING_PX 48 /* for margins, which outweigh a thin frame's own pixels */
#define PATCH_SHIFT 3
G_STATIC_ASSERT(1 << PATCH_SHIFT == SG_PATCH);

struct SgAligner {
    SgArena arena;
    guint8 *first_free;
    SgTemplate reference;
    SgHotPixels hot;
};

void sg_aligner_ignore(SgAligner *aligner, const SgHeldFrame *reference, SgHotPixels hot)
{
    SgTemplate *own = &aligner->reference;

    aligner->hot = hot;
    aligner->arena.next = aligner->arena.start;
    own->copies = sg_copies_make(reference, hot, 0, &aligner->arena);
    for (int i = 0; i < own->copies.count; i++)
        own->levels[i] = sg_patch_level_new(
            own->copies.levels[i],
            sg_gauge_of(reference->width, reference->height, own->copies.shift + i),
            i > 0 ? &own->levels[i - 1] : NULL, &aligner->arena);
    aligner->first_free = aligner->arena.next;
}

SgAligner *sg_aligner_new(const SgHeldFrame *reference, GError **error)
{
    const int shift = sg_copies_shift(reference->width, reference->height);
    g_autofree SgAligner *aligner = g_new0(SgAligner, 1);

    if (!sg_arena_init(&aligner->arena,
                       (gsize)BYTES_PER_PIXEL * ((reference->width >> shift) + PADDING_PX) *
                           ((reference->height >> shift) + PADDING_PX),
                       error))
        return NULL;
    sg_aligner_ignore(aligner, reference, (SgHotPixels){0});
    return g_steal_pointer(&aligner);
}

void sg_aligner_free(SgAligner *aligner)
{
    g_free(aligner->arena.start);
    g_free(aligner);
}

/* All of it if `region` is NULL. */
static void fill_mesh(SgAlignment *alignment, const SgHomography *homography, SgGauge gauge,
                      const SgFlow *flow, const SgRegion *region)
{
    const double side = 1 << alignment->shift, pixel = side / SG_PATCH;
    SgMeshNode *node = alignment->nodes;

    for (int row = -1; row < alignment->rows - 1; row++) {
        for (int column = -1; column < alignment->columns - 1; column++, node++) {
            if (region && !sg_region_contains(region, column, row))
                continue;

            const SgSpot own = {(column + 0.5) * side, (row + 0.5) * side};
            const SgStep step = sg_flow_at(flow, column, row);
            const SgSpot other = sg_homography_map(
                homography, gauge, (SgSpot){own.x + pixel * step.x, own.y + pixel * step.y});

            *node = (SgMeshNode){(float)(other.x - own.x), (float)(other.y - own.y), .gain = 1,
                                 .noise = 1};
        }
    }
}

static void align_regions(SgAligner *aligner, const SgCopies *frame, const SgWholeFit *whole,
                          SgGauge gauge, SgAlignment *alignment)
{
    SgArena *arena = &aligner->arena;
    guint8 *mark = arena->next;

    for (SgRegionKind kind = 0; kind < SG_REGION_KINDS; kind++, arena->next = mark) {
        SgRegion region;

        if (sg_region_find(&region, kind, &aligner->reference, frame, whole, arena)) {
            const SgFlow flow = sg_align_patches(&aligner->reference, frame, &region.fit, arena);
            fill_mesh(alignment, &region.fit.homography, gauge, &flow, &region);
        }
    }
}

SgAlignment sg_aligner_align(SgAligner *aligner, const SgHeldFrame *frame)
{
    const SgTemplate *reference = &aligner->reference;
    const SgGauge gauge = sg_gauge_of(frame->width, frame->height, 0);
    SgArena *arena = &aligner->arena;

    arena->next = aligner->first_free;
    const SgCopies copies = sg_copies_make(frame, aligner->hot, reference->copies.unit, arena);
    const SgWholeFit whole = sg_align_whole(reference, &copies, arena);
    if (!whole.is_related)
        return (SgAlignment){.is_related = FALSE};

    const SgFlow flow = sg_align_patches(reference, &copies, &whole, arena);
    const SgSpot center = sg_homography_map(&whole.homography, gauge, gauge.center);
    const int shift = copies.shift + PATCH_SHIFT;
    SgAlignment alignment = {.is_related = TRUE,
                             .is_doubtful = whole.is_doubtful,
                             .has_holes = copies.has_holes,
                             .sharpness = flow.sharpness,
                             .shift_x = center.x - gauge.center.x,
                             .shift_y = center.y - gauge.center.y,
                             .radians = sg_homography_radians(&whole.homography),
                             .columns = sg_divide_up(frame->width, 1 << shift) + 2,
                             .rows = sg_divide_up(frame->height, 1 << shift) + 2,
                             .shift = shift};

    alignment.nodes = sg_arena_take(
        arena, sg_memory_align(sizeof(SgMeshNode) * alignment.columns * alignment.rows));
    fill_mesh(&alignment, &whole.homography, gauge, &flow, NULL);
    if (sg_may_have_regions(reference, &copies, &whole))
        align_regions(aligner, &copies, &whole, gauge, &alignment);
    sg_match_tones(&reference->copies, &copies, frame->format.is_linear, &alignment, arena);
    return alignment;
}
