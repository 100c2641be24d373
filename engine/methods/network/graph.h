/* A model's graph on one kind of back end: its tables, and the commands for a tile. */
#pragma once

#include "engine/methods/network/model.h"
#include "stages/program.h"
#include "stages/weights.h"

typedef struct {
    const SgModel *model;
    const SgGraph *graph;
    const SgNetworkFormat *format;
    gboolean uses_integers;
    float fineness; /* divides the steps of their inputs. The tables do not depend on it */
    /* Within its tables. A node in integers always has biases, and it alone has factors. */
    SgOffset weights[SG_MAX_NODES], biases[SG_MAX_NODES], factors[SG_MAX_NODES];
    gsize table_bytes;
} SgNetwork;

/* It uses integers if it may, and both the graph and the format have them. */
void sg_network_init(SgNetwork *network, const SgModel *model, const char *prefix,
                     const SgNetworkFormat *format, gboolean may_round);

gboolean sg_network_rounds(const SgNetwork *network, int node);

/* Of a node's tensor. In half precision the input has twice the model's. */
int sg_network_channels(const SgNetwork *network, int node);

/* `code` is the noise code, from which the biases follow; NULL for a graph that has none. */
void sg_network_fill_tables(const SgNetwork *network, const float *code, uint8_t *tables);

/* The pixels that `output` depends on. They may stick out of the layer. */
SgRect sg_graph_input_rect(const SgGraph *graph, SgRect layer, SgRect output);

/* Adds the commands up to the last convolution. `enter` brings the planes, levels and scale, and
 * gets the level map; without levels, the head's result is neither divided nor bounded. `tensors`
 * gets each node's result. In integers the last one may lie inside a chain, so the next command
 * must leave the network. */
void sg_network_record(const SgNetwork *network, SgProgram *program, SgOffset tables, SgRect layer,
                       SgRect output, SgEnterArgs *enter, SgTensor tensors[SG_MAX_NODES]);
