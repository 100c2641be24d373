/* A picture that flows through the operation, as in GIMP: from a buffer, through a filter that
 * computes only what it is asked for, and into a cache. */
#pragma once

#include "tests/support/picture.h"

#include <gegl.h>

typedef struct {
    GeglBuffer *buffer;
    GeglNode *root, *denoise, *cache;
} Graph;

/* What the operation has logged since the last graph was made. */
typedef struct {
    gsize computed_pixels;
    int measurements;
    char *device; /* of the last computing */
    GPtrArray *messages;
} Heard;

extern Heard heard;

/* Starts GEGL with the operation in it. */
void graph_init(void);

/* Takes a float picture with alpha, whose corner lies off the origin. Properties follow. */
Graph *graph_new(const Picture *picture, const char *property, ...) G_GNUC_NULL_TERMINATED;
void graph_free(Graph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Graph, graph_free)

/* Replaces a part of the source with that part of `picture`. */
void graph_paint(Graph *graph, const Picture *picture, SgRect rect);

/* Asks for the whole result, in chunks that fit no grid. */
Picture *graph_render(Graph *graph);

/* A noisy scene for graph_new(). */
Picture *new_noisy_input(int width, int height, double sigma);
