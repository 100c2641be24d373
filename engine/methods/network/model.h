/* The trained weights, which the build embeds from models/. docs/training.md names the tensors. */
#pragma once

#include <glib.h>
#include <stdint.h>
#include <string.h>

#define SG_DENSE_WIDTH 64 /* of every hidden dense layer */

typedef struct {
    const char *name; /* NULL ends a list */
    int shape[4];
    const uint8_t *values; /* half precision, little-endian */
} SgWeights;

typedef struct {
    const char *id;
    const SgWeights *tensors;
} SgModel;

extern const SgModel sg_adaptive_model, sg_dncnn_model;

/* The tensor NAME.PART, or NULL. */
const SgWeights *sg_model_find(const SgModel *model, const char *name, const char *part);

static inline uint16_t sg_weight_bits(const SgWeights *weights, gsize index)
{
    return (uint16_t)(weights->values[2 * index] | weights->values[2 * index + 1] << 8);
}

/* A cast from _Float16 is a slow library call on baseline x86-64. Weights are finite. */
static inline float sg_weight(const SgWeights *weights, gsize index)
{
    uint32_t half = sg_weight_bits(weights, index);
    uint32_t bits = (half & 0x8000) << 16 | (half & 0x7fff) << 13;
    float value = 0;

    memcpy(&value, &bits, sizeof value);
    return value * 0x1p112F;
}

/* A dense layer, for the host to apply. Free it with g_free(). */
typedef struct {
    int inputs, outputs;
    gboolean relu;
    float values[]; /* the biases, then each input's weights */
} SgDense;

SgDense *sg_dense_new(const SgModel *model, const char *name, gboolean relu);
void sg_dense_apply(const SgDense *dense, const float *restrict input, float *restrict output);
