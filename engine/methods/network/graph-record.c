/* Works back from a tile to what each node must compute, then gives the tensors their memory. */
#include "engine/methods/network/graph.h"

#include "stages/integer-math.h"
#include "stages/tensor-math.h"

#define MAX_INTEGER_CHAIN 4 /* nodes */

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

/* One tile's commands in the making. */
typedef struct {
    const SgNetwork *network;
    SgProgram *program;
    SgOffset tables;
    Needs needs;
    SgTensor *tensors;
    Buffer buffers[SG_MAX_NODES];
    int buffer_count;
} Recording;

/* Without memory. */
static SgTensor describe_tensor(const Recording *tile, int n)
{
    const SgNetwork *network = tile->network;
    const gboolean is_fixed = network->uses_integers && n > 0 && n < network->graph->count - 1;

    return (SgTensor){0, tile->needs.rects[n], sg_network_channels(network, n),
                      is_fixed ? SG_PRECISION_FIXED : network->format->precision};
}

/* Takes the smallest buffer that is large enough, or else a new one. Neither the command's first
 * node nor a later one may read it. */
static SgTensor new_tensor(Recording *tile, int n, int first_node)
{
    SgTensor tensor = describe_tensor(tile, n);
    const gsize bytes =
        sg_rect_area(tensor.rect) * tensor.channels * sg_tensor_value_bytes(&tensor);
    Buffer *best = NULL;

    for (Buffer *buffer = tile->buffers; buffer < tile->buffers + tile->buffer_count; buffer++) {
        if (buffer->last_use < first_node && buffer->span.bytes >= bytes &&
            (!best || buffer->span.bytes < best->span.bytes))
            best = buffer;
    }
    if (!best) {
        best = &tile->buffers[tile->buffer_count++];
        best->span = (SgSpan){sg_program_allocate(tile->program, bytes), bytes};
    }
    best->last_use = tile->needs.last_use[n];
    tensor.offset = best->span.offset;
    return tensor;
}

static SgRect domain_of(const Recording *tile, int n)
{
    const gboolean is_up = tile->network->graph->nodes[n].kind == SG_CONVOLUTION_UP;
    return sg_rect_divide(tile->needs.rects[n], is_up ? 2 : 1);
}

static SgTensor addend_of(const Recording *tile, const SgNode *node)
{
    return node->addend == SG_NO_NODE ? (SgTensor){0} : tile->tensors[node->addend];
}

static gboolean is_chain(const Recording *tile, int first, int count)
{
    const SgNetwork *network = tile->network;
    const int last = first + count - 1;
    int channels[SG_MAX_CHAIN + 1];

    if (!network->format->can_chain || last >= network->graph->count)
        return FALSE;
    channels[0] = sg_network_channels(network, network->graph->nodes[first].input);
    for (int n = first; n <= last; n++) {
        const SgNode *node = &network->graph->nodes[n];

        if (node->kind != SG_CONVOLUTION_3X3 || (n > first && node->input != n - 1) ||
            (node->addend != SG_NO_NODE && (n == first || node->addend != node[-1].input)) ||
            (n < last && tile->needs.last_use[n] > last))
            return FALSE;
        channels[n - first + 1] = node->channels;
    }
    return network->format->can_chain(channels, count);
}

static void add_floats(Recording *tile, int n, SgPlanes level_map)
{
    const SgNetwork *network = tile->network;
    const SgNode *node = &network->graph->nodes[n];
    SgConvolveArgs args = {.kind = node->kind,
                           .input = tile->tensors[node->input],
                           .output = tile->tensors[n],
                           .addend = addend_of(tile, node),
                           .weights = tile->tables + network->weights[n],
                           .biases = node->is_biased ? tile->tables + network->biases[n] : 0,
                           .relu = node->relu,
                           .goes_upward = n % 2};

    if (node->input == 0)
        args.level_map = level_map;
    sg_program_add(tile->program,
                   (SgCommand){SG_STAGE_CONVOLVE, domain_of(tile, n), .convolve = args});
}

/* Whether the nodes from `first` to `last` can be a chain of a network in integers. */
static gboolean is_integer_chain(const Recording *tile, int first, int last)
{
    const SgNetwork *network = tile->network;
    const SgNode *nodes = network->graph->nodes;
    int rounded = sg_network_rounds(network, first) && nodes[first].kind == SG_CONVOLUTION_3X3;

    for (int n = first + 1; n <= last; n++) {
        const int addend = nodes[n].addend;

        rounded += sg_network_rounds(network, n);
        if (nodes[n].kind != SG_CONVOLUTION_3X3 || nodes[n].input != n - 1 ||
            (addend >= first && addend != n - 2) || tile->needs.last_use[n - 1] > last ||
            nodes[n - 1].channels > network->format->integers->chained_channels)
            return FALSE;
    }
    return rounded <= 2 && last - first < MAX_INTEGER_CHAIN;
}

static int find_narrowing(const SgNetwork *network, const SgNode *node)
{
    const float step = SG_FIXED_ONE * node->input_step / network->fineness;
    return (int)rintf(sg_clamp(SG_NARROWING_ONE / step, 1, SG_MAX_NARROWING));
}

static void add_integers(Recording *tile, int n)
{
    const SgNetwork *network = tile->network;
    const SgNode *node = &network->graph->nodes[n];
    const SgIntegerArgs args = {.kind = node->kind,
                                .input = tile->tensors[node->input],
                                .output = tile->tensors[n],
                                .addend = addend_of(tile, node),
                                .weights = tile->tables + network->weights[n],
                                .factors = tile->tables + network->factors[n],
                                .biases = tile->tables + network->biases[n],
                                .narrowing = find_narrowing(network, node),
                                .relu = node->relu};

    sg_program_add(tile->program,
                   (SgCommand){SG_STAGE_INTEGERS, domain_of(tile, n), .integers = args});
}

/* Returns the last node of the chain that starts at `first`. It may be that node itself. */
static int find_chain_end(const Recording *tile, int first)
{
    int last = tile->network->graph->count - 1;

    while (last > first &&
           !(tile->network->uses_integers ? is_integer_chain(tile, first, last)
                                          : first > 0 && last - first < SG_MAX_CHAIN &&
                                                is_chain(tile, first, last - first + 1)))
        last--;
    return last;
}

/* Only a chain's last tensor has memory. In integers, leaving belongs to the last chain. */
static SgTensor place_tensor(Recording *tile, int n, int first, int last)
{
    const SgNetwork *network = tile->network;
    const gboolean leaves = network->uses_integers && n == network->graph->count - 1 &&
                            network->format->integers->chained_channels > 0;

    return n < last || leaves ? describe_tensor(tile, n) : new_tensor(tile, n, first);
}

void sg_network_record(const SgNetwork *network, SgProgram *program, SgOffset tables, SgRect layer,
                       SgRect output, SgEnterArgs *enter, SgTensor tensors[SG_MAX_NODES])
{
    const SgGraph *graph = network->graph;
    Recording tile = {network, program, tables, find_needs(graph, layer, output),
                      .tensors = tensors};
    const SgRect cells = tile.needs.rects[0];

    enter->cell = graph->cell_px;
    if (enter->levels.count > 0)
        enter->level_map = sg_program_new_planes(program, cells, SG_MAP_CHANNELS);
    for (int first = 0, last = 0; first < graph->count; first = last + 1) {
        last = find_chain_end(&tile, first);
        for (int n = first; n <= last; n++) {
            tensors[n] = place_tensor(&tile, n, first, last);
            if (n == 0) {
                enter->output = tensors[0];
                sg_program_add(program, (SgCommand){SG_STAGE_ENTER, cells, .enter = *enter});
            } else if (sg_network_rounds(network, n)) {
                add_integers(&tile, n);
            } else {
                add_floats(&tile, n, enter->level_map);
            }
        }
    }
}
