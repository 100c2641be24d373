/* Gives a graph's weights to the back end to pack, and works out its biases. */
#include "engine/methods/network/graph.h"

#include "stages/tensor-math.h"

int sg_network_channels(const SgNetwork *network, int node)
{
    const gboolean is_split = node == 0 && network->format->precision == SG_PRECISION_HALF;
    return network->graph->nodes[node].channels * (is_split ? 2 : 1);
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
                     const SgNetworkFormat *format)
{
    *network = (SgNetwork){model, sg_model_get_graph(model, prefix), .format = format};
    for (int n = 1; n < network->graph->count; n++) {
        const SgNode *node = &network->graph->nodes[n];
        const SgWeightBlock block = block_of(network, node);

        network->weights[n] = reserve(network, node->channels / SG_BLOCK * format->bytes(&block));
        if (node->is_biased)
            network->biases[n] = reserve(network, node->channels * sizeof(float));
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

void sg_network_fill_tables(const SgNetwork *network, const float *code, uint8_t *tables)
{
    for (int n = 1; n < network->graph->count; n++)
        pack_weights(network, &network->graph->nodes[n], tables + network->weights[n]);
    if (code)
        fill_biases(network, code, tables);
}
