/* A method is a sequence of stages that denoises one scale of the pyramid. */
#pragma once

#include "engine/noise/profile.h"
#include "engine/settings/settings.h"
#include "stages/program.h"
#include "stages/weights.h"

/* How much more noise a method is to assume than was measured. */
typedef struct {
    float factor;     /* 1 or more */
    SgLevels by_tone; /* further factors against brightness, in one channel; no points for none */
} SgStrength;

/* Multiplies all channels by the factors by tone, and adds the points that this needs. */
void sg_strength_shape_levels(const SgStrength *strength, SgLevels *levels);

/* Everything that is the same for all tiles at one scale. */
typedef struct {
    int index;    /* the number of halvings */
    SgRect layer; /* in this scale's pixels */
    SgMethodId method;
    SgQuality quality;
    const SgNetworkFormat *network_format;
    const SgProfile *profile;
    SgLevels levels; /* to assume at this scale */
    SgGainMap gains; /* on those levels */
    float highest_gain;
    SgStrength strength; /* also on those levels. Tables must not depend on it */
    SgOffset tables;     /* where the method's tables lie on the device */
    void *prepared;      /* the method's own, for g_free() */
} SgScale;

typedef struct {
    /* Core time per RGB pixel at each quality, from the benchmark. It only guides `auto`. */
    float cpu_nanoseconds[3];
    /* Patches need a pyramid for coarse noise, and caution. Networks have learnt both. */
    gboolean uses_patches;
    /* Works out what all tiles share. Returns the size of the tables in bytes. */
    gsize (*prepare)(SgScale *scale);
    void (*fill_tables)(const SgScale *scale, void *tables);
    /* What the method reads for `output`. It may stick out of the layer, and must not depend on
     * the noise. */
    SgRect (*input_rect)(const SgScale *scale, SgRect output);
    /* `noisy` covers the input rectangle, as far as that lies inside the layer. A method that
     * uses patches may get the luma alone. */
    void (*record)(SgProgram *program, const SgScale *scale, const void *tables, SgPlanes noisy,
                   SgPlanes output);
} SgMethod;

extern const SgMethod sg_adaptive_method, sg_bm3d_method, sg_dncnn_method, sg_nlm_method;

static inline const SgMethod *sg_method_get(SgMethodId id)
{
    static const SgMethod *const methods[] = {[SG_METHOD_BM3D] = &sg_bm3d_method,
                                              [SG_METHOD_NLM] = &sg_nlm_method,
                                              [SG_METHOD_ADAPTIVE] = &sg_adaptive_method,
                                              [SG_METHOD_DNCNN] = &sg_dncnn_method};
    return methods[id];
}
