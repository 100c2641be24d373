/* Lays a graph's weights out as the stages read them. */
#include "engine/methods/network/graph.h"

#include "stages/tensor-math.h"

/* In half precision the head has twice its inputs, and repeats its weights for the remainders. */
static void fill_squares(const SgGraph *graph, const SgNode *node, uint8_t *squares)
{
    const SgWeights *weights = node->weights;
    const gboolean is_up = node->kind == SG_CONVOLUTION_UP;
    const int taps = sg_convolution_taps(node->kind), inputs = graph->nodes[node->input].channels;

    for (int o = 0; o < node->channels; o++) {
        for (int i = 0; i < inputs; i++) {
            gsize from = is_up ? (gsize)i * weights->shape[1] + o
                               : (gsize)o * weights->shape[1] + i % weights->shape[1];
            int place = sg_weight_place(graph->precision, o % SG_BLOCK, i % SG_BLOCK);

            for (int tap = 0; tap < taps; tap++) {
                gsize to = sg_weight_square(taps, inputs, o / SG_BLOCK, tap, i / SG_BLOCK) + place;
                if (graph->precision == SG_PRECISION_HALF)
                    ((uint16_t *)squares)[to] = sg_weight_bits(weights, from * taps + tap);
                else
                    ((float *)squares)[to] = sg_weight(weights, from * taps + tap);
            }
        }
    }
}

/* G g G^T of F(2x2, 3x3), in Lavin and Gray 2016. `run` is the floats that one tap holds. */
static void transform_block(const float *taps, gsize run, float *transformed)
{
    static const float g[4][3] = {{1, 0, 0}, {0.5F, 0.5F, 0.5F}, {0.5F, -0.5F, 0.5F}, {0, 0, 1}};

    for (gsize to = 0; to < SG_WINOGRAD_TAPS; to++) {
        float *restrict sums = transformed + to * run;

        memset(sums, 0, run * sizeof *sums);
        for (gsize from = 0; from < 9; from++) {
            float factor = g[to / 4][from / 3] * g[to % 4][from % 3];
            for (gsize k = 0; k < run && factor != 0; k++)
                sums[k] += factor * taps[from * run + k];
        }
    }
}

void sg_graph_fill_tables(const SgGraph *graph, const float *code, uint8_t *tables)
{
    float condition[SG_DENSE_WIDTH] = {0};

    if (code) {
        g_autofree char *name = g_strconcat(graph->prefix, "condition", NULL);
        g_autofree SgDense *dense = sg_dense_new(graph->model, name, TRUE);
        sg_dense_apply(dense, code, condition);
    }
    for (const SgNode *node = graph->nodes + 1; node < graph->nodes + graph->count; node++) {
        gsize run = (gsize)graph->nodes[node->input].channels * SG_BLOCK;

        fill_squares(graph, node, tables + node->squares);
        for (gsize b = 0; b < (gsize)node->channels / SG_BLOCK && node->winograd_squares; b++)
            transform_block((float *)(tables + node->squares) + b * 9 * run, run,
                            (float *)(tables + node->winograd_squares) +
                                b * SG_WINOGRAD_TAPS * run);
        if (*node->bias_name) {
            g_autofree SgDense *dense = sg_dense_new(graph->model, node->bias_name, FALSE);
            sg_dense_apply(dense, condition, (float *)(tables + node->factors));
        }
    }
}
