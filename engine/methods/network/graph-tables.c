/* Gives a graph's weights to the back end to pack, and works out its biases. */
#include "engine/methods/network/graph.h"

#include "stages/integer-math.h"
#include "stages/tensor-math.h"

int sg_network_channels(const SgNetwork *network, int node)
{
    const gboolean is_split = node == 0 && network->format->precision == SG_PRECISION_HALF;
    return network->graph->nodes[node].channels * (is_split ? 2 : 1);
}

gboolean sg_network_rounds(const SgNetwork *network, int node)
{
    return network->uses_integers && network->graph->nodes[node].input_step > 0;
}

static SgWeightBlock block_of(const SgNetwork *network, const SgNode *node)
{
    return (SgWeightBlock){.kind = node->kind, .inputs = sg_network_channels(network, node->input)};
}

static SgOffset reserve(SgNetwork *network, gsize bytes)
{
    SgOffset offset = network->table_bytes;
    network->table_bytes += sg_memory_align(bytes);
    return offset;
}

void sg_network_init(SgNetwork *network, const SgModel *model, const char *prefix,
                     const SgNetworkFormat *format, gboolean may_round)
{
    *network =
        (SgNetwork){model, sg_model_get_graph(model, prefix), .format = format, .fineness = 1};
    for (int n = 1; n < network->graph->count && may_round && format->integers; n++)
        network->uses_integers |= network->graph->nodes[n].input_step > 0;
    for (int n = 1; n < network->graph->count; n++) {
        const SgNode *node = &network->graph->nodes[n];
        const SgWeightBlock block = block_of(network, node);
        const gboolean rounds = sg_network_rounds(network, n);
        const gsize block_bytes = (rounds ? format->integers : format)->bytes(&block);

        network->weights[n] = reserve(network, node->channels / SG_BLOCK * block_bytes);
        if (node->is_biased || rounds)
            network->biases[n] = reserve(network, node->channels * sizeof(float));
        if (rounds)
            network->factors[n] = reserve(network, node->channels * sizeof(float));
    }
}

/* Where the input is split, the head repeats its weights for the remainders. */
static void pack_weights(const SgNetwork *network, const SgNode *node, uint8_t *packed)
{
    SgWeightBlock block = block_of(network, node);
    const gsize count = (gsize)SG_BLOCK * block.inputs * sg_convolution_taps(node->kind);
    g_autofree float *values = g_new(float, count);

    block.values = values;
    for (int first = 0; first < node->channels; first += SG_BLOCK) {
        for (gsize at = 0; at < count;)
            at += sg_weights_read(node->weights, first + at * SG_BLOCK / count, values + at);
        network->format->pack(&block, packed);
        packed += network->format->bytes(&block);
    }
}

static void fill_biases(const SgNetwork *network, const float *code, uint8_t *tables)
{
    const SgGraph *graph = network->graph;
    g_autofree char *first_name = g_strconcat(graph->prefix, "condition", NULL);
    g_autofree char *second_name = g_strconcat(graph->prefix, "biases", NULL);
    g_autofree SgDense *first = sg_dense_new(network->model, first_name, TRUE);
    /* Row by row, since the whole layer is too large to allocate unchecked. */
    const SgWeights *weights = sg_model_find(network->model, second_name, "weight");
    const SgWeights *constants = sg_model_find(network->model, second_name, "bias");
    float condition[SG_DENSE_WIDTH], factors[SG_DENSE_WIDTH];
    gsize row = 0;

    sg_dense_apply(first, code, condition);
    for (int n = 1; n < graph->count; n++) {
        float *biases = (float *)(tables + network->biases[n]);

        for (int c = 0; c < graph->nodes[n].channels && graph->nodes[n].is_biased; c++, row++) {
            sg_weights_read(constants, row, &biases[c]);
            sg_weights_read(weights, row, factors);
            for (int i = 0; i < SG_DENSE_WIDTH; i++)
                biases[c] += factors[i] * condition[i];
        }
    }
}

/* Packs the whole weights, and brings the biases to fixed point. */
static void fill_integers(const SgNetwork *network, int n, uint8_t *tables)
{
    const SgNode *node = &network->graph->nodes[n];
    const SgNetworkFormat *format = network->format->integers;
    float *factors = (float *)(tables + network->factors[n]);
    float *biases = (float *)(tables + network->biases[n]);
    SgWeightBlock block = block_of(network, node);

    block.whole = (const int8_t *)node->weights->values;
    for (gsize b = 0; b < (gsize)node->channels / SG_BLOCK; b++) {
        format->pack(&block, tables + network->weights[n] + b * format->bytes(&block));
        block.whole += (gsize)SG_BLOCK * block.inputs * sg_convolution_taps(node->kind);
    }
    for (int c = 0; c < node->channels; c++) {
        factors[c] = sg_half_at(node->weights->steps, c);
        /* The code comes from a file, and may be anything. */
        biases[c] = node->is_biased ? sg_clamp(SG_FIXED_ONE * biases[c], INT16_MIN, INT16_MAX) : 0;
    }
}

void sg_network_fill_tables(const SgNetwork *network, const float *code, uint8_t *tables)
{
    if (code)
        fill_biases(network, code, tables);
    for (int n = 1; n < network->graph->count; n++) {
        if (sg_network_rounds(network, n))
            fill_integers(network, n, tables);
        else
            pack_weights(network, &network->graph->nodes[n], tables + network->weights[n]);
    }
}
