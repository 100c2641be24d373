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

SgDense *sg_dense_new(const SgModel *model, const char *name, gboolean relu)
{
    const SgWeights *weights = sg_model_find(model, name, "weight");
    const SgWeights *biases = sg_model_find(model, name, "bias");
    g_assert(weights && biases);

    gsize outputs = weights->shape[0], inputs = weights->shape[1];
    SgDense *dense = g_malloc(sizeof *dense + (inputs + 1) * outputs * sizeof(float));

    *dense = (SgDense){(int)inputs, (int)outputs, relu};
    for (gsize o = 0; o < outputs; o++) {
        dense->values[o] = sg_weight(biases, o);
        for (gsize i = 0; i < inputs; i++)
            dense->values[(i + 1) * outputs + o] = sg_weight(weights, o * inputs + i);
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
