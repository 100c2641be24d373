/* Drawables as the frames of a stack. Call from the plug-in's main thread only. */
#pragma once

#include "engine/engine.h"
#include "gimp/pixels.h"

#include <libgimp/gimp.h>

typedef struct {
    int count;
    GimpDrawable *drawables[SG_MAX_FRAMES];
    SgStackFrame frames[SG_MAX_FRAMES];
    SgSource sources[SG_MAX_FRAMES];
} SgFrames;

SgFrames *sg_frames_new(void);
void sg_frames_free(SgFrames *frames);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SgFrames, sg_frames_free)

/* There must be room. */
gboolean sg_frames_add(SgFrames *frames, GimpDrawable *drawable, const char *name, GError **error);

/* A job that shows its progress in GIMP, as the first half of all. */
SgStackJob sg_frames_get_job(const SgFrames *frames, int reference, const SgSettings *settings);

/* The second half: denoises into a buffer of the frames' size, and flushes that. */
gboolean sg_frames_render(const SgFrames *frames, const SgMerged *merged,
                          const SgSettings *settings, SgDevice *device, GeglBuffer *buffer,
                          GError **error);
