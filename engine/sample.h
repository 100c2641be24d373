/* The part of a layer that its noise is measured on: a bounded number of windows spread over it. */
#pragma once

#include "engine/layer.h"

#define SG_SAMPLE_WINDOW 128 /* one of GIMP's tiles */
#define SG_MAX_SAMPLE_WINDOWS 96

typedef struct {
    int width, height; /* smaller at the layer's right and bottom */
    uint8_t *pixels;   /* rows without padding */
} SgSampleWindow;

typedef struct {
    SgFormat format;
    int count;
    SgSampleWindow windows[SG_MAX_SAMPLE_WINDOWS];
} SgSample;

SgSample *sg_sample_read(const SgLayer *layer);
void sg_sample_free(SgSample *sample);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SgSample, sg_sample_free)
