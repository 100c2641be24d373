/* The small copies of a frame that it is aligned on. */
#pragma once

#include "engine/stack/align/image.h"
#include "engine/stack/align/samples.h"
#include "stages/stages.h"

#define SG_MAX_COPY_LEVELS 12
#define SG_COLOR_HALVINGS 2 /* from level 0 to the colours */
/* A star of the least width that a lens gives stands this many times as high above its neighbours
 * as those above the sky. What stands higher is a hot pixel, which would stay put as the sky moves.
 */
#define SG_STEEPEST_STAR 2.5F

typedef struct {
    int x, y, color;
} SgHotPixel;

/* Those that the copies must not show. Once shrunk, they would look like stars. */
typedef struct {
    SgHotPixel *list;
    int count;
} SgHotPixels;

typedef struct {
    int shift; /* level 0 is the frame after this many halvings, and each further level one more */
    int count;
    SgImage levels[SG_MAX_COPY_LEVELS]; /* the brightness, smoothed */
    SgImage colors[SG_MAX_COLORS];      /* as they are stored */
    int color_count;
    float unit; /* the brightness that the levels are relative to */
    gboolean has_holes;
} SgCopies;

int sg_copies_shift(int width, int height);

/* `unit` is the reference's, or 0 for the reference itself. */
SgCopies sg_copies_make(const SgHeldFrame *frame, SgHotPixels hot, float unit, SgArena *arena);
