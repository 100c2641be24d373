/* The part of a layer that its noise is measured on: a bounded number of squares spread over it. */
#pragma once

#include "base/layer.h"

#define SG_SAMPLE_WINDOW 128 /* one of GIMP's tiles */
#define SG_MAX_SAMPLE_WINDOWS 96
#define SG_MAX_SAMPLE_PROBES (4 * SG_MAX_SAMPLE_WINDOWS)

typedef struct {
    int x, y;          /* in the layer */
    int width, height; /* smaller at the layer's right and bottom */
    uint8_t *pixels;   /* rows without padding */
} SgSampleWindow;

/* Windows are large enough to show coarse noise. Probes hold as many pixels in four times as many
 * places, to show where noise changes. If the windows cover the layer, they are the probes too. */
typedef struct {
    SgFormat format;
    int layer_width, layer_height;
    int count, probe_count;
    float probe_spacing_px; /* 0 if they cover the layer */
    gboolean is_screened;   /* see screen.h */
    SgSampleWindow windows[SG_MAX_SAMPLE_WINDOWS], probes[SG_MAX_SAMPLE_PROBES];
    double storage[]; /* of their pixels */
} SgSample;

/* One allocation, for g_free(). */
SgSample *sg_sample_read(const SgLayer *layer, GError **error);
