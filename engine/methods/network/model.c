#include "engine/methods/network/model.h"

const SgWeights *sg_model_find(const SgModel *model, const char *name, const char *part)
{
    g_autofree char *full_name = g_strconcat(name, ".", part, NULL);

    for (const SgWeights *tensor = model->tensors; tensor->name; tensor++) {
        if (g_str_equal(tensor->name, full_name))
            return tensor;
    }
    return NULL;
}

const SgGraph *sg_model_get_graph(const SgModel *model, const char *prefix)
{
    const SgGraph *graph = model->graphs;

    while (graph->prefix && !g_str_equal(graph->prefix, prefix))
        graph++;
    g_assert(graph->prefix);
    return graph;
}

gsize sg_weights_read(const SgWeights *weights, gsize index, float *restrict values)
{
    gsize count = 1;

    for (int axis = 1; axis < 4; axis++)
        count *= MAX(weights->shape[axis], 1);
    if (weights->steps) {
        const int8_t *whole = (const int8_t *)weights->values + index * count;
        const float step = sg_half_at(weights->steps, index);

        for (gsize i = 0; i < count; i++)
            values[i] = step * (float)whole[i];
    } else {
        for (gsize i = 0; i < count; i++)
            values[i] = sg_half_at(weights->values, index * count + i);
    }
    return count;
}

SgDense *sg_dense_new(const SgModel *model, const char *name, gboolean relu)
{
    const SgWeights *weights = sg_model_find(model, name, "weight");
    const SgWeights *biases = sg_model_find(model, name, "bias");
    g_assert(weights && biases);

    gsize outputs = weights->shape[0], inputs = weights->shape[1];
    SgDense *dense = g_malloc(sizeof *dense + (inputs + 1) * outputs * sizeof(float));

    *dense = (SgDense){(int)inputs, (int)outputs, relu};
    for (gsize o = 0; o < outputs; o++) {
        dense->values[o] = sg_half_at(biases->values, o);
        for (gsize i = 0; i < inputs; i++)
            dense->values[(i + 1) * outputs + o] = sg_half_at(weights->values, o * inputs + i);
    }
    return dense;
}

void sg_dense_apply(const SgDense *dense, const float *restrict input, float *restrict output)
{
    const float *row = dense->values;

    memcpy(output, row, dense->outputs * sizeof *output);
    for (int i = 0; i < dense->inputs; i++) {
        row += dense->outputs;
        for (int o = 0; o < dense->outputs; o++)
            output[o] += input[i] * row[o];
    }
    for (int o = 0; o < dense->outputs && dense->relu; o++)
        output[o] = MAX(output[o], 0);
}
