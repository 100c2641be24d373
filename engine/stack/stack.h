/* Night mode: merges several frames of one scene into their mean, and denoises that. */
#pragma once

#include "engine/run/pipeline.h"

#define SG_MAX_FRAMES 64
#define SG_IN_STACK (SG_IN_PRESET | SG_DECIDES_DEVICE) /* the settings that a stack takes */

typedef struct {
    SgLayer layer;
    const char *name; /* for messages */
} SgStackFrame;

typedef struct {
    const SgStackFrame *frames;
    int count;
    int reference; /* from 1; 0 picks the sharpest */
    const SgSettings *settings;
    SgProgressFunc progress; /* may be NULL */
    gpointer user_data;
    int tile_px; /* 0 chooses; no result depends on it */
} SgStackJob;

typedef enum {
    SG_FATE_REFERENCE,
    SG_FATE_MERGED,
    /* These are left out. */
    SG_FATE_UNRELATED,
    SG_FATE_SHAKEN,
    SG_FATE_COPY, /* it has the very noise of another */
} SgFate;

typedef struct {
    SgFate fate;
    int original;            /* the index of the frame that a copy repeats */
    double shift_x, shift_y; /* of the scene's centre from the reference to this frame, in pixels */
    double turn_degrees;     /* clockwise */
    double used;             /* the share of the reference's pixels that it counted at */
} SgFrameReport;

typedef struct {
    int count, reference; /* the latter is an index */
    SgFrameReport frames[SG_MAX_FRAMES];
    SgLayer original; /* the reference, from memory */
    SgProfile noise;  /* of one frame, with gains for what the mean has left of it */
    double kernel_seconds;
} SgMerged;

/* Fails on too few or too many frames, or a reference that is none of them. */
gboolean sg_stack_check_count(int count, int reference, GError **error);

/* The size of such a job, for sg_device_new(). */
guint64 sg_stack_count_pixels(const SgStackJob *job);

/* Reads each frame once, and a sample of each if it picks the reference. The memory is that of
 * three frames and the mean, however many there are. The frames need not outlive the call. */
SgMerged *sg_stack_merge(SgDevice *device, const SgStackJob *job, GError **error);
void sg_merged_free(SgMerged *merged);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SgMerged, sg_merged_free)

/* A sentence on why a frame was left out, or NULL if it was not. */
char *sg_merged_explain(const SgMerged *merged, const SgStackFrame *frames, int index);

/* As sg_profile_obtain(). A given level or profile is that of one frame. */
gboolean sg_merged_obtain_profile(const SgMerged *merged, SgProfile *profile,
                                  const SgSettings *settings, GError **error);

/* As sg_denoise() on the reference, whose format the pixels have, and to which the changes apply.
 * The job needs no layer. Any thread may call it. */
gboolean sg_merged_denoise(const SgMerged *merged, SgDevice *device, const SgJob *job,
                           SgJobCost *cost, GError **error);
