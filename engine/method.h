/* A method is a sequence of stages that denoises one scale of the pyramid. */
#pragma once

#include "engine/profile.h"
#include "engine/program.h"

/* Everything that is the same for all tiles at one scale. */
typedef struct {
    int index;    /* the number of halvings */
    SgRect layer; /* in this scale's pixels */
    SgQuality quality;
    const SgProfile *profile;
    SgLevels levels;               /* to assume at this scale */
    float strength[SG_MAX_COLORS]; /* the sliders: 1 assumes the measured noise */
    SgOffset tables;               /* where the method's tables lie on the device */
} SgScale;

typedef struct {
    /* Core time per sample at each quality, from the benchmark. It only guides `auto`. */
    float cpu_nanoseconds[3];
    gsize table_bytes;
    void (*fill_tables)(const SgScale *scale, void *tables);
    /* How far beyond its output the method reads. */
    int (*halo_px)(const SgScale *scale);
    /* `noisy` covers `output` and its halo, as far as that lies inside the layer. */
    void (*record)(SgProgram *program, const SgScale *scale, const void *tables, SgPlanes noisy,
                   SgPlanes output);
} SgMethod;

extern const SgMethod sg_bm3d_method;
extern const SgMethod sg_nlm_method;

static inline const SgMethod *sg_method_get(SgMethodId id)
{
    return id == SG_METHOD_NLM ? &sg_nlm_method : &sg_bm3d_method;
}
