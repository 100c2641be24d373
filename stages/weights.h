/* How a network's weights get into a back end's own layout. */
#pragma once

#include "stages/stages.h"

#include <glib.h>

#define SG_MAX_CHAIN 3

/* What one block of a convolution's output channels depends on. */
typedef struct {
    SgConvolution kind;
    int inputs;          /* a multiple of SG_BLOCK */
    const float *values; /* by output channel, input channel, then tap; NULL to ask for a size */
    const int8_t *whole; /* in their place, for fixed point */
} SgWeightBlock;

/* A convolution's packed blocks lie one after the other. */
typedef struct SgNetworkFormat {
    SgPrecision precision; /* of the tensors */
    size_t (*bytes)(const SgWeightBlock *block);
    void (*pack)(const SgWeightBlock *block, void *packed);
    const struct SgNetworkFormat *integers; /* for SG_STAGE_INTEGERS; NULL without that stage */
    /* Whether the back end runs `count` successive 3x3 convolutions as one chain. `channels` are
     * those of the input and of each result. The tensors inside a chain get the offset 0 and no
     * memory, and a layer's addend can only be the input of the layer before. May be NULL. */
    gboolean (*can_chain)(const int *channels, int count);
    /* For `integers`: the most channels of a tensor inside a chain, or 0 for no chains. Such a
     * chain is marked in the same way. It has up to two 3x3 in integers. Before them may come
     * entering and the head, or going down or up; after them, the tail and leaving. The level map
     * is then valid only in the domain of the chain that enters. */
    int chained_channels;
} SgNetworkFormat;

/* The plain layouts of sg_weight_square(), which the reference reads. */
extern const SgNetworkFormat sg_float_squares, sg_half_squares;
size_t sg_float_square_bytes(const SgWeightBlock *block);
void sg_float_square_pack(const SgWeightBlock *block, void *packed);
