/* What to compute for a tile: unpacking, a method at each scale of a pyramid, and packing. */
#pragma once

#include "engine/methods/method.h"
#include "engine/run/sliders.h"
#include "engine/run/tiling.h"

#define SG_MAX_SCALES 3

typedef struct {
    SgTileTask task;
    char *key;                   /* of the settings and the layer */
    SgProfile measured, profile; /* the job's, and the noise to assume */
    const SgMethod *method;
    SgSliders sliders;
    float grain;
    gboolean spares_colors; /* one of red, green and blue is much quieter than the others */
    gboolean writes_changes;
    int scale_count;
    SgScale scales[SG_MAX_SCALES];
} SgPlan;

SgPlan *sg_plan_new(const SgJob *job, const SgNetworkFormat *format, GError **error);
gboolean sg_plan_fits(const SgPlan *plan, const SgJob *job, const SgNetworkFormat *format);
void sg_plan_free(SgPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SgPlan, sg_plan_free)
