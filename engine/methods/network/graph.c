/* The graphs of docs/training.md. */
#include "engine/methods/network/graph.h"

#include "stages/tensor-math.h"

static void start(SgGraph *graph, const SgModel *model, const char *prefix, int cell_px,
                  SgPrecision precision)
{
    *graph = (SgGraph){.model = model, .cell_px = cell_px, .precision = precision, .count = 1};
    g_strlcpy(graph->prefix, prefix, sizeof graph->prefix);
    graph->nodes[0].channels = precision == SG_PRECISION_HALF ? 2 * SG_BLOCK : SG_BLOCK;
}

static SgOffset reserve(SgGraph *graph, gsize bytes)
{
    SgOffset offset = graph->table_bytes;
    graph->table_bytes += sg_memory_align(bytes);
    return offset;
}

/* Appends the named convolution of the last node. Returns NULL if the model has none such. */
G_GNUC_PRINTF(3, 4)
static SgNode *append(SgGraph *graph, SgConvolution kind, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *own_name = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *name = g_strconcat(graph->prefix, own_name, NULL);
    const SgWeights *weights = sg_model_find(graph->model, name, "weight");
    if (!weights)
        return NULL;
    g_assert(graph->count < SG_MAX_NODES);

    const SgNode *input = &graph->nodes[graph->count - 1];
    SgNode *node = &graph->nodes[graph->count];
    *node = (SgNode){
        .kind = kind,
        .scale = input->scale + (kind == SG_CONVOLUTION_DOWN) - (kind == SG_CONVOLUTION_UP),
        .channels = weights->shape[kind == SG_CONVOLUTION_UP],
        .input = graph->count++ - 1,
        .addend = SG_NO_NODE,
        .weights = weights,
    };
    g_assert(node->channels % SG_BLOCK == 0 && node->channels <= SG_MAX_CHANNELS);
    g_assert(node->scale < SG_MAX_NETWORK_SCALES);

    gsize tap_bytes = sg_precision_bytes(graph->precision) * input->channels * node->channels;
    node->squares = reserve(graph, sg_convolution_taps(kind) * tap_bytes);
    if (kind == SG_CONVOLUTION_3X3 && graph->precision == SG_PRECISION_FLOAT)
        node->winograd_squares = reserve(graph, SG_WINOGRAD_TAPS * tap_bytes);

    g_autofree char *bias_name = g_strconcat(name, "_bias", NULL);
    if (sg_model_find(graph->model, bias_name, "weight")) {
        g_strlcpy(node->bias_name, bias_name, sizeof node->bias_name);
        node->factors = reserve(graph, 2 * sizeof(float) * node->channels);
    }
    return node;
}

static SgNode *last(SgGraph *graph)
{
    return &graph->nodes[graph->count - 1];
}

void sg_graph_init_dncnn(SgGraph *graph, SgPrecision precision)
{
    int depth = 0;

    start(graph, &sg_dncnn_model, "", 1, precision);
    append(graph, SG_CONVOLUTION_3X3, "head");
    do
        last(graph)->relu = TRUE;
    while (append(graph, SG_CONVOLUTION_3X3, "layers.%d", depth++));
    append(graph, SG_CONVOLUTION_3X3, "tail");
}

static void append_residual_blocks(SgGraph *graph, const char *side, int scale)
{
    for (int i = 0; append(graph, SG_CONVOLUTION_3X3, "%s.%d.%d.first", side, scale, i); i++) {
        int input = last(graph)->input;

        last(graph)->relu = TRUE;
        append(graph, SG_CONVOLUTION_3X3, "%s.%d.%d.second", side, scale, i);
        last(graph)->addend = input;
    }
}

void sg_graph_init_adaptive(SgGraph *graph, SgQuality quality, SgPrecision precision)
{
    static const char *const prefixes[] = {[SG_QUALITY_FAST] = "denoisers.fast.",
                                           [SG_QUALITY_BALANCED] = "denoisers.balanced.",
                                           [SG_QUALITY_BEST] = "denoisers.best."};
    int skips[SG_MAX_NETWORK_SCALES], scale = 0;

    start(graph, &sg_adaptive_model, prefixes[quality], 2, precision);
    append(graph, SG_CONVOLUTION_3X3, "head");
    for (; scale < SG_MAX_NETWORK_SCALES; scale++) {
        append_residual_blocks(graph, "encoder", scale);
        skips[scale] = graph->count - 1;
        append(graph, SG_CONVOLUTION_DOWN, "down.%d", scale);
    }
    for (scale -= 2; scale >= 0; scale--) {
        append(graph, SG_CONVOLUTION_UP, "up.%d", scale);
        last(graph)->addend = skips[scale];
        append_residual_blocks(graph, "decoder", scale);
    }
    append(graph, SG_CONVOLUTION_3X3, "tail");
}

void sg_graph_init_estimator(SgGraph *graph)
{
    start(graph, &sg_adaptive_model, "estimator.", 2, SG_PRECISION_FLOAT);
    append(graph, SG_CONVOLUTION_3X3, "head");
    last(graph)->relu = TRUE;
    for (int i = 0; append(graph, SG_CONVOLUTION_DOWN, "down.%d", i); i++) {
        append(graph, SG_CONVOLUTION_3X3, "layers.%d", i);
        last(graph)->relu = last(graph)->is_result = TRUE;
    }
}
