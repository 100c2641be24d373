/* Frames of a scene that is given by a formula, so that the truth is known at any shift and turn.
 */
#pragma once

#include "engine/engine.h"
#include "tests/support/picture.h"

/* A channel's value at a place of the reference, in frame number `frame`, which counts from 0. */
typedef double (*Scenery)(double x, double y, int channel, int frame);

/* Ripples of many sizes, and some edges. Another seed gives another scene. */
double landscape_at(double x, double y, int channel, int seed);
double landscape(double x, double y, int channel, int frame);

typedef struct {
    double dx, dy, degrees; /* as SgFrameReport has them */
} Pose;

/* A hand's, for each frame; the first is still. */
Pose pose_of(int frame);

typedef struct {
    int width, height, colors;
    Scenery scenery;
    double deviation; /* of white noise */
} Shooting;

/* A float picture. */
Picture *shoot(Shooting shooting, int frame, Pose pose);

typedef struct {
    GPtrArray *pictures;
    SgSettings settings;
    SgStackJob job;   /* whose reference is the first frame. Tests may change it */
    SgDevice *device; /* NULL for the one that the settings name */
    SgMerged *merged;
    Picture *result;

    SgMemoryLayer memories[SG_MAX_FRAMES + 1];
    SgStackFrame frames[SG_MAX_FRAMES + 1];
} Burst;

/* With `count` frames at the poses of pose_of(). The settings are words, as for trial_new(). */
Burst *burst_new(Shooting shooting, int count, const char *settings);
void burst_free(Burst *burst);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Burst, burst_free)

/* Both take the picture over. */
void burst_add(Burst *burst, Picture *picture);
void burst_replace(Burst *burst, int index, Picture *picture);

/* Merges and denoises. The second fails the test if that fails. */
gboolean burst_try(Burst *burst, GError **error);
const Picture *burst_run(Burst *burst);
