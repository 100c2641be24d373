/* The part of a layer that its noise is measured on: a bounded number of windows spread over it. */
#pragma once

#include "base/layer.h"

#define SG_SAMPLE_WINDOW 128 /* one of GIMP's tiles */
#define SG_MAX_SAMPLE_WINDOWS 96

typedef struct {
    int x, y;          /* in the layer */
    int width, height; /* smaller at the layer's right and bottom */
    uint8_t *pixels;   /* rows without padding */
} SgSampleWindow;

typedef struct {
    SgFormat format;
    int layer_width, layer_height;
    int count;
    SgSampleWindow windows[SG_MAX_SAMPLE_WINDOWS];
    double storage[]; /* of the windows' pixels */
} SgSample;

/* One allocation, for g_free(). */
SgSample *sg_sample_read(const SgLayer *layer, GError **error);
