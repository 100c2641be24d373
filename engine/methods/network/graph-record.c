/* Works back from a tile to what each node must compute, then gives the tensors their memory. */
#include "engine/methods/network/graph.h"

#include "stages/tensor-math.h"

typedef struct {
    SgRect rects[SG_MAX_NODES];
    int last_use[SG_MAX_NODES];
} Needs;

static void add_need(Needs *needs, int node, SgRect rect, int user)
{
    needs->rects[node] = needs->last_use[node] ? sg_rect_bounding(needs->rects[node], rect) : rect;
    needs->last_use[node] = MAX(needs->last_use[node], user);
}

/* The layer in cells at one scale, rounded up to whole cells of the coarsest. */
static SgRect find_grid(const SgGraph *graph, SgRect layer, int scale)
{
    int coarsest = 0;

    for (int n = 0; n < graph->count; n++)
        coarsest = MAX(coarsest, graph->nodes[n].scale);
    return sg_rect_multiply(sg_rect_divide(layer, graph->cell_px << coarsest),
                            1 << (coarsest - scale));
}

static Needs find_needs(const SgGraph *graph, SgRect layer, SgRect output)
{
    int last = graph->count - 1;
    Needs needs = {0};

    add_need(&needs, last, sg_rect_divide(output, graph->cell_px << graph->nodes[last].scale),
             SG_MAX_NODES);
    for (int n = last; n > 0; n--) {
        const SgNode *node = &graph->nodes[n];
        SgRect read = sg_rect_grow(needs.rects[n], 1);

        if (node->kind == SG_CONVOLUTION_UP) {
            read = sg_rect_divide(needs.rects[n], 2);
            needs.rects[n] = sg_rect_multiply(read, 2);
        } else if (node->kind == SG_CONVOLUTION_DOWN) {
            read = sg_rect_multiply(needs.rects[n], 2);
        } else if (node->input > 0) { /* only the input goes on beyond the grid */
            read = sg_rect_intersect(read, find_grid(graph, layer, node->scale));
        }
        add_need(&needs, node->input, read, n);
        if (node->addend != SG_NO_NODE)
            add_need(&needs, node->addend, needs.rects[n], n);
        if (node->is_result)
            needs.last_use[n] = SG_MAX_NODES;
    }
    return needs;
}

SgRect sg_graph_input_rect(const SgGraph *graph, SgRect layer, SgRect output)
{
    SgRect cells = find_needs(graph, layer, output).rects[0];
    return sg_rect_grow(sg_rect_multiply(cells, graph->cell_px), SG_GUIDE_MARGIN);
}

typedef struct {
    SgSpan span;
    int last_use;
} Buffer;

typedef struct {
    Buffer buffers[SG_MAX_NODES];
    int count;
} Pool;

/* Takes the smallest buffer that is large enough and no longer read, or else a new one. */
static SgTensor new_tensor(const SgNetwork *network, const Needs *needs, int n, SgProgram *program,
                           Pool *pool)
{
    const SgPrecision precision = network->format->precision;
    const int channels = sg_network_channels(network, n);
    gsize bytes = sg_rect_area(needs->rects[n]) * channels * sg_precision_bytes(precision);
    Buffer *best = NULL;

    for (Buffer *buffer = pool->buffers; buffer < pool->buffers + pool->count; buffer++) {
        if (buffer->last_use < n && buffer->span.bytes >= bytes &&
            (!best || buffer->span.bytes < best->span.bytes))
            best = buffer;
    }
    if (!best) {
        best = &pool->buffers[pool->count++];
        best->span = (SgSpan){sg_program_allocate(program, bytes), bytes};
    }
    best->last_use = needs->last_use[n];
    return (SgTensor){best->span.offset, needs->rects[n], channels, precision};
}

void sg_network_record(const SgNetwork *network, SgProgram *program, SgOffset tables, SgRect layer,
                       SgRect output, SgEnterArgs *enter, SgTensor tensors[SG_MAX_NODES])
{
    const SgGraph *graph = network->graph;
    Needs needs = find_needs(graph, layer, output);
    Pool pool = {0};

    enter->cell = graph->cell_px;
    if (enter->levels.count > 0)
        enter->level_map = sg_program_new_planes(program, needs.rects[0], SG_MAP_CHANNELS);
    enter->output = tensors[0] = new_tensor(network, &needs, 0, program, &pool);
    sg_program_add(program, (SgCommand){SG_STAGE_ENTER, needs.rects[0], .enter = *enter});

    for (int n = 1; n < graph->count; n++) {
        const SgNode *node = &graph->nodes[n];
        SgRect rect = needs.rects[n];
        SgConvolveArgs args = {.kind = node->kind,
                               .input = tensors[node->input],
                               .weights = tables + network->weights[n],
                               .biases = node->is_biased ? tables + network->biases[n] : 0,
                               .relu = node->relu,
                               .goes_upward = n % 2};

        args.output = tensors[n] = new_tensor(network, &needs, n, program, &pool);
        if (node->addend != SG_NO_NODE)
            args.addend = tensors[node->addend];
        if (node->input == 0)
            args.level_map = enter->level_map;
        if (node->kind == SG_CONVOLUTION_UP)
            rect = sg_rect_divide(rect, 2);
        sg_program_add(program, (SgCommand){SG_STAGE_CONVOLVE, rect, .convolve = args});
    }
}
