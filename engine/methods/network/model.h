/* The trained networks, which the build embeds from models/. docs/training.md describes them. */
#pragma once

#include "stages/stages.h"

#include <glib.h>

#define SG_DENSE_WIDTH 64 /* of a hidden dense layer */
#define SG_MAX_NODES 32
#define SG_NO_NODE (-1)

typedef struct {
    const char *name; /* NULL ends a list */
    int shape[4];
    const uint8_t *values; /* little-endian halves, or with `steps` signed bytes */
    const uint8_t *steps;  /* a half for each index of the first axis */
} SgWeights;

/* One convolution. embed_models.py has checked that it fits its neighbours. */
typedef struct {
    SgConvolution kind;
    int scale; /* halvings of the grid of cells, for the result */
    int channels;
    int input, addend; /* earlier nodes */
    gboolean relu;
    gboolean is_biased; /* by the noise code */
    gboolean is_result; /* its tensor outlasts the graph's commands */
    const SgWeights *weights;
    float input_step; /* in 8 bits. Either all nodes between head and last have one, or it is 0 */
} SgNode;

typedef struct {
    const char *prefix; /* of its network's tensors; NULL ends a list */
    int cell_px;
    int count;
    const SgNode *nodes; /* the first is the input, and the second the head */
} SgGraph;

typedef struct {
    const char *id;
    const SgWeights *tensors;
    const SgGraph *graphs;
} SgModel;

extern const SgModel sg_adaptive_model, sg_dncnn_model;

/* The tensor NAME.PART, or NULL. */
const SgWeights *sg_model_find(const SgModel *model, const char *name, const char *part);

/* The model must have it. */
const SgGraph *sg_model_get_graph(const SgModel *model, const char *prefix);

/* A cast from _Float16 is a slow library call on baseline x86-64. Weights are finite. */
static inline float sg_half_at(const uint8_t *halves, gsize index)
{
    uint32_t half = halves[2 * index] | halves[2 * index + 1] << 8;
    uint32_t bits = (half & 0x8000) << 16 | (half & 0x7fff) << 13;
    float value = 0;

    memcpy(&value, &bits, sizeof value);
    return value * 0x1p112F;
}

/* Reads all that has `index` on the first axis. Returns how many values those are. */
gsize sg_weights_read(const SgWeights *weights, gsize index, float *values);

/* A dense layer, for the host to apply. Free it with g_free(). */
typedef struct {
    int inputs, outputs;
    gboolean relu;
    float values[]; /* the biases, then each input's weights */
} SgDense;

SgDense *sg_dense_new(const SgModel *model, const char *name, gboolean relu);
void sg_dense_apply(const SgDense *dense, const float *restrict input, float *restrict output);
