/* A float RGBA layer of any size that takes no memory: grey with noise, made as it is read. */
#pragma once

#include "engine/engine.h"

#define MADE_UP_DEVIATION 0.05

typedef struct {
    SgLayer layer;
    SgSettings settings;
    SgProfile profile;
    SgJob job;
    guint64 written_pixels;
    double squared_error; /* of their first channel */
} MadeUp;

/* The settings are words, as for trial_new(). It leaves the profile to the test. */
MadeUp *made_up_new(int width, int height, const char *settings);
void made_up_free(MadeUp *made_up);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MadeUp, made_up_free)

/* Measures the noise, and denoises. */
gboolean made_up_run(MadeUp *made_up, SgDevice *device, SgJobCost *cost, GError **error);

/* Every pixel was written, and most of the noise is gone. */
void made_up_assert_denoised(const MadeUp *made_up);
