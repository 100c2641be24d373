/* What to compute for a tile: unpacking, a method at each scale of a pyramid, and packing. */
#pragma once

#include "engine/methods/method.h"
#include "engine/run/pipeline.h"

#define SG_MAX_SCALES 3

/* All that a plan follows from. It has no padding, so that it compares as bytes. */
typedef struct {
    SgMethodId method;
    SgQuality quality;
    SgPrecision precision;
    float luminance, color, grain;
    int width, height;
    SgFormat format;
    gboolean writes_changes;
    SgProfile profile;
} SgPlanKey;

typedef struct {
    SgPlanKey key;
    const SgMethod *method;
    SgFormat format, output_format;
    SgProfile profile; /* the noise to assume */
    int scale_count;
    SgScale scales[SG_MAX_SCALES];
    uint8_t *tables; /* belong at offset 0 of the device's memory */
    gsize table_bytes;
} SgPlan;

SgPlan *sg_plan_new(const SgJob *job, SgPrecision precision, GError **error);
gboolean sg_plan_fits(const SgPlan *plan, const SgJob *job, SgPrecision precision);
void sg_plan_free(SgPlan *plan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SgPlan, sg_plan_free)

/* The pixels that `tile` depends on. */
SgRect sg_plan_input_rect(const SgPlan *plan, SgRect tile);

/* Adds the commands that turn the input rectangle's pixels into the tile's. */
void sg_plan_record(const SgPlan *plan, SgProgram *program, SgRect tile, SgOffset input,
                    SgOffset output);
