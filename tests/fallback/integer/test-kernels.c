/* Each integer kernel must give the reference's bits, also with the worst numbers that a model may
 * hold. The kernels of other processors run here with emulated instructions. */
#include "fallback/cpu-backend.h"
#include "fallback/integer-stage.h"
#include "stages/integer-math.h"
#include "stages/tensor-math.h"

#define MEMORY_BYTES ((gsize)4 << 20)

typedef enum {
    ANY,
    EXTREMES, /* each input and weight is at one of its limits */
    SPIKES,   /* a few inputs are far beyond the others */
} Content;

typedef struct {
    const char *name;
    SgConvolution kind;
    int channels[4]; /* of the input, then of each layer's output. Later layers are 3x3 */
    SgRect domain;
    int margin; /* by which the tensors that are read go beyond it */
    Content content;
} Case;

static const Case cases[] = {
    {"3x3", SG_CONVOLUTION_3X3, {48, 32}, {3, 5, 101, 6}, 1, SPIKES},
    {"3x3-one-cell", SG_CONVOLUTION_3X3, {16, 16}, {0, 0, 1, 1}, 0, ANY},
    {"3x3-extremes", SG_CONVOLUTION_3X3, {64, 16}, {1, 2, 50, 11}, 0, EXTREMES},
    {"3x3-widest", SG_CONVOLUTION_3X3, {256, 16}, {0, 0, 96, 4}, 2, EXTREMES},
    {"pair", SG_CONVOLUTION_3X3, {16, 32, 16}, {7, 2, 97, 17}, 2, SPIKES},
    {"pair-at-the-edges", SG_CONVOLUTION_3X3, {32, 16, 32}, {0, 0, 9, 35}, 0, ANY},
    {"pair-widest", SG_CONVOLUTION_3X3, {16, 128, 16}, {4, 4, 94, 3}, 2, ANY},
    {"down", SG_CONVOLUTION_DOWN, {48, 32}, {2, 1, 99, 5}, 1, SPIKES},
    {"down-widest", SG_CONVOLUTION_DOWN, {256, 16}, {0, 0, 49, 4}, 0, EXTREMES},
    {"up", SG_CONVOLUTION_UP, {80, 32}, {1, 3, 53, 5}, 1, ANY},
    {"down-and-a-block", SG_CONVOLUTION_DOWN, {16, 16, 16, 16}, {1, 0, 191, 11}, 0, SPIKES},
    {"up-and-a-block", SG_CONVOLUTION_UP, {32, 16, 16, 16}, {1, 2, 49, 9}, 0, ANY},
};

/* Of the tensors' values. Halved, they just fit or just exceed a byte, then Winograd's transform,
 * and then its second pass. */
typedef struct {
    int least, most;
} Range;
static const Range ranges[] = {{0, 510}, {-200, 312},   {-326, 328},
                               {0, 656}, {-3000, 3200}, {INT16_MIN, INT16_MAX}};

static GArray *sets; /* SgCpuStages */

static int draw(GRand *random, Content content, Range range)
{
    if (content == EXTREMES)
        return g_rand_boolean(random) ? range.least : range.most;
    return g_rand_int_range(random, range.least, range.most + 1);
}

typedef struct {
    const Case *test;
    Range range;
    GRand *random;
    SgProgram *program;
    uint8_t *memory;
} Maker;

static SgTensor new_tensor(const Maker *maker, SgRect rect, int channels)
{
    const gsize count = sg_rect_area(rect) * channels;
    const SgOffset offset = sg_program_allocate(maker->program, count * sizeof(int16_t));

    int16_t *values = (int16_t *)(maker->memory + offset);

    for (gsize i = 0; i < count; i++)
        values[i] = (int16_t)draw(maker->random, maker->test->content, maker->range);
    for (gsize i = 99; i < count && maker->test->content == SPIKES; i += 9973)
        values[i] = (int16_t)draw(maker->random, ANY, (Range){INT16_MIN, INT16_MAX});
    return (SgTensor){offset, rect, channels, SG_PRECISION_FIXED};
}

static SgOffset new_floats(const Maker *maker, int count, double least, double most)
{
    const SgOffset offset = sg_program_allocate(maker->program, count * sizeof(float));

    for (int i = 0; i < count; i++)
        ((float *)(maker->memory + offset))[i] =
            (float)g_rand_double_range(maker->random, least, most);
    return offset;
}

static SgOffset new_weights(const Maker *maker, const SgIntegerArgs *layer,
                            const SgNetworkFormat *format)
{
    const int row = layer->input.channels * sg_convolution_taps(layer->kind);
    const Range range = {-SG_MAX_INTEGER_WEIGHT, SG_MAX_INTEGER_WEIGHT};
    g_autofree int8_t *whole = g_new(int8_t, (gsize)SG_BLOCK *row);
    const SgWeightBlock block = {layer->kind, layer->input.channels, .whole = whole};
    const gsize blocks = layer->output.channels / SG_BLOCK, bytes = format->bytes(&block);
    const SgOffset offset = sg_program_allocate(maker->program, blocks * bytes);

    for (gsize b = 0; b < blocks; b++) {
        for (int i = 0; i < SG_BLOCK * row; i++)
            whole[i] = (int8_t)draw(maker->random, maker->test->content, range);
        format->pack(&block, maker->memory + offset + b * bytes);
    }
    return offset;
}

/* The same tensors at the same places for any format. Some of the results saturate. A third layer
 * adds the result of the first. */
static void add_commands(const Maker *maker, gboolean relu, const SgNetworkFormat *format)
{
    const Case *test = maker->test;
    const int count = test->channels[3] ? 3 : test->channels[2] ? 2 : 1;
    const int factor = test->kind == SG_CONVOLUTION_UP ? 2 : 1;
    const SgRect read = sg_rect_multiply(test->domain, test->kind == SG_CONVOLUTION_DOWN ? 2 : 1);
    const SgRect written = sg_rect_multiply(test->domain, factor);
    SgTensor input = new_tensor(maker, sg_rect_grow(read, test->margin), test->channels[0]);
    SgCommand commands[3];

    for (int i = 0; i < count; i++, relu = !relu) {
        const int channels = test->channels[i + 1];
        const gboolean is_last = i == count - 1;
        const SgRect rect = sg_rect_grow(written, is_last || count == 2 ? test->margin / 2 : 0);
        SgIntegerArgs layer = {i == 0 ? test->kind : SG_CONVOLUTION_3X3, input,
                               .narrowing = SG_MAX_NARROWING - 5000 * i, .relu = relu};

        layer.output = input = new_tensor(maker, rect, channels);
        if (i == 2)
            layer.addend = commands[0].integers.output;
        else if (!relu)
            layer.addend = new_tensor(maker, sg_rect_grow(written, 3), channels);
        layer.factors = new_floats(maker, channels, 0, 20.0 / maker->range.most);
        layer.biases = new_floats(maker, channels, -500, 500);
        if (!is_last && format->chained_channels > 0)
            layer.output.offset = input.offset = 0;
        commands[i] = (SgCommand){SG_STAGE_INTEGERS,
                                  sg_rect_divide(is_last ? written : rect, i == 0 ? factor : 1),
                                  .integers = layer};
    }
    maker->program->download = (SgSpan){input.offset, maker->program->used - input.offset};
    for (int i = 0; i < count; i++) {
        commands[i].integers.weights = new_weights(maker, &commands[i].integers, format);
        sg_program_add(maker->program, commands[i]);
    }
}

static GBytes *run(const Case *test, gsize variant, const SgCpuStages *stages)
{
    g_autoptr(SgBackend) backend = sg_cpu_backend_new(stages, variant % 3 ? 1 : 3);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(SgProgram) program = sg_program_new(1);
    const Maker maker = {test, ranges[variant], random, program,
                         backend->reserve(backend, MEMORY_BYTES, MEMORY_BYTES, NULL)};
    double seconds = 0;

    g_assert_nonnull(maker.memory);
    memset(maker.memory, 0x7f, MEMORY_BYTES);
    add_commands(&maker, variant % 2 == 1, stages->format->integers);
    g_assert_cmpuint(program->peak, <=, MEMORY_BYTES);
    g_assert_true(backend->submit(backend, 0, program, NULL));
    g_assert_true(backend->finish(backend, 0, &seconds, NULL));
    return g_bytes_new(maker.memory + program->download.offset, program->download.bytes);
}

static void check_case(gconstpointer test)
{
    if (sets->len == 0)
        g_test_skip("This processor has no integer kernel.");
    for (gsize variant = 0; variant < G_N_ELEMENTS(ranges) && sets->len > 0; variant++) {
        g_autoptr(GBytes) expected = run(test, variant, &sg_reference_stages);

        for (guint i = 0; i < sets->len; i++) {
            const SgCpuStages *stages = &g_array_index(sets, SgCpuStages, i);
            g_autoptr(GBytes) actual = run(test, variant, stages);

            if (!g_bytes_equal(actual, expected))
                g_test_fail_printf("%s differs for values up to %d", stages->name,
                                   ranges[variant].most);
        }
    }
}

#ifdef EMULATES
SgStageFunc sg_integers_emulated_avx_vnni, sg_integers_emulated_avx512_vnni,
    sg_integers_emulated_amx;

static const SgCpuStages emulated[] = {
    {"Emulated AVX-VNNI", &sg_word_format, {[SG_STAGE_INTEGERS] = sg_integers_emulated_avx_vnni}},
    {"Emulated AVX-512 VNNI",
     &sg_word_format,
     {[SG_STAGE_INTEGERS] = sg_integers_emulated_avx512_vnni}},
    {"Emulated AMX", &sg_amx_format, {[SG_STAGE_INTEGERS] = sg_integers_emulated_amx}},
};
#endif

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    sets = g_array_new(FALSE, FALSE, sizeof(SgCpuStages));
    for (int rank = 0; sg_cpu_stages_get(rank); rank++) {
        if (sg_cpu_stages_get(rank)->format->integers)
            g_array_append_vals(sets, sg_cpu_stages_get(rank), 1);
    }
#ifdef EMULATES
    if (__builtin_cpu_supports("avx2"))
        g_array_append_vals(sets, emulated, G_N_ELEMENTS(emulated));
#endif
    for (guint i = 0; i < sets->len; i++)
        g_test_message("Kernel: %s", g_array_index(sets, SgCpuStages, i).name);
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = g_strconcat("/integers/", cases[i].name, NULL);
        g_test_add_data_func(path, &cases[i], check_case);
    }
    return g_test_run();
}
