/* How each shader's work group is shaped. The shaders get this header and all that it includes,
 * translated. A group has at most 256 threads and 32 KB of shared memory, unless it is noted. */
#pragma once

#include "stages/ct-math.h"
#include "stages/nlm-math.h"
#include "stages/stack-math.h"
#include "stages/tensor-math.h"

typedef float SgLane;
#include "stages/transforms.h"

/* Shaders with one thread for each element. */
#define SG_VK_ELEMENT_WIDTH 32
#define SG_VK_ELEMENT_HEIGHT 8

/* In references. */
#define SG_VK_MATCH_WIDTH 16
#define SG_VK_MATCH_HEIGHT 8
#define SG_VK_FILTER_SIDE 8

#define SG_VK_MATCH_RUN 8 /* candidates that a thread compares at once */
#define SG_VK_MATCH_WINDOW_FLOATS 8160
#define SG_VK_FILTER_PATCHES 32 /* that a work group holds at a time */

/* In cells. A thread computes a run down one column. */
#define SG_VK_CONVOLVE_SIDE 16
#define SG_VK_CONVOLVE_RUN 4

/* After the memory's end, for a matrix of every second cell that starts at a tensor's last. */
#define SG_VK_SLACK_BYTES 1024

#define SG_VK_SWEEP_SIDE 32
#define SG_VK_SWEEP_RAYS 48 /* that such a square can meet in one view */
#define SG_VK_SWEEP_THREADS 256

#define SG_VK_NLM_RUN 4 /* quads that a thread computes */
/* In pixels. The margin's first row is in no patch. */
#define SG_VK_NLM_ROWS (2 * (SG_VK_NLM_RUN + 2 * SG_NLM_MARGIN) - 1)
#define SG_VK_NLM_EXCHANGE (3 * (SG_VK_NLM_RUN + 1)) /* floats that a thread passes on */

/* Of squares along a domain's edges: the first row and the last two, and the same columns. */
#define SG_VK_RIM_LINES 6

/* A compiler may round each row of an unrolled run in its own way. So runs start at multiples of
 * their length, a power of two, and a pixel's bits do not depend on its tile. */
SG_INLINE SgRect sg_vk_anchor(SgRect domain, int run)
{
    return sg_rect_between(domain.x, domain.y & -run, sg_rect_right(domain),
                           sg_rect_bottom(domain));
}

/* At wide steps, the window has no room for all of SG_VK_MATCH_WIDTH. */
SG_INLINE int sg_vk_match_width(const SgPatchGrid *grid)
{
    const int side = SG_PATCH + 2 * grid->radius; /* of what one reference reaches */
    const int rows = (SG_VK_MATCH_HEIGHT - 1) * grid->step + side;
    const int room = SG_VK_MATCH_WINDOW_FLOATS / rows - side - (SG_VK_MATCH_RUN - 1);

    return sg_min(room / grid->step + 1, SG_VK_MATCH_WIDTH);
}
