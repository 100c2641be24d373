/* The networks as lists of convolutions. Widths and depths come from the models' tensors. */
#pragma once

#include "engine/methods/network/model.h"
#include "engine/noise/profile.h"
#include "engine/settings/settings.h"
#include "stages/program.h"

#define SG_MAX_NODES 32
#define SG_MAX_NETWORK_SCALES 3
#define SG_NO_NODE (-1)

typedef struct {
    SgConvolution kind;
    int scale; /* halvings of the grid of cells, for the result */
    int channels;
    int input, addend; /* earlier nodes */
    gboolean relu;
    gboolean is_result; /* its tensor outlasts the graph's commands */
    const SgWeights *weights;
    char bias_name[64];                          /* empty for none */
    SgOffset squares, winograd_squares, factors; /* within the graph's tables */
} SgNode;

typedef struct {
    const SgModel *model;
    char prefix[32]; /* of its tensors' names */
    int cell_px;
    SgPrecision precision;
    int count;
    SgNode nodes[SG_MAX_NODES]; /* the first is the input */
    gsize table_bytes;
} SgGraph;

void sg_graph_init_dncnn(SgGraph *graph, SgPrecision precision);
void sg_graph_init_adaptive(SgGraph *graph, SgQuality quality, SgPrecision precision);
void sg_graph_init_estimator(SgGraph *graph);

/* `code` is the noise code, from which the biases follow; NULL for a graph that has none. */
void sg_graph_fill_tables(const SgGraph *graph, const float *code, uint8_t *tables);

/* The pixels that `output` depends on. They may stick out of the layer. */
SgRect sg_graph_input_rect(const SgGraph *graph, SgRect layer, SgRect output);

/* Adds the commands up to the last convolution. `enter` brings the planes, levels and scale, and
 * gets the level map. `tensors` gets each node's result. */
void sg_graph_record(const SgGraph *graph, SgProgram *program, SgOffset tables, SgRect layer,
                     SgRect output, SgEnterArgs *enter, SgTensor tensors[SG_MAX_NODES]);
