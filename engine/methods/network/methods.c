/* DnCNN and the adaptive network as methods: what they are told of the noise, and how strongly. */
#include "engine/methods/method.h"
#include "engine/methods/network/graph.h"
#include "engine/noise/cross-check.h"
#include "engine/noise/spectrum.h"
#include "stages/tensor-math.h"

#define MIN_AMPLITUDE 0.05F /* below this, a measured spectrum is mostly leakage */

#define SPECTRUM_SHARE 0.7F /* of the noise code, beside the estimator's own */
#define LOW_FIT 0.5F        /* of the estimator's level */
#define SOUND_FIT 0.75F
#define FAINT_NOISE (4.0F / 255)
#define PLAIN_NOISE (8.0F / 255)

/* The loudest noise level is scaled to just under 2 to this power. In half precision the input then
 * has room for edges 10^6 times higher, and resolves noise 10^4 times lower. */
#define LEVEL_EXPONENT (-4)

/* Rounding to 8 bits errs by a share of the noise. Above this level the steps get finer, so that
 * the error stays under one of 255. Finer steps are slower, since more values exceed 8 bits. */
#define LOUD_NOISE (10.0F / 255)
#define MAX_FINENESS 2.5F

typedef struct {
    SgNetwork network;
    float code[SG_CODE_SIZE];
} Prepared;

static const SgModel *model_of(const SgScale *scale)
{
    return scale->method == SG_METHOD_DNCNN ? &sg_dncnn_model : &sg_adaptive_model;
}

/* The two smaller denoisers each have a twin of the same shape, for white noise. */
static const char *prefix_of(const SgScale *scale, gboolean is_white)
{
    static const char *const prefixes[][2] = {
        [SG_QUALITY_FAST] = {"denoisers.fast.", "twins.fast."},
        [SG_QUALITY_BALANCED] = {"denoisers.balanced.", "twins.balanced."},
        [SG_QUALITY_BEST] = {"denoisers.best.", "denoisers.best."}};
    return scale->method == SG_METHOD_DNCNN ? "" : prefixes[scale->quality][is_white];
}

/* By an estimator, which may belong to other weights. */
static gboolean has_estimate(const SgScale *scale)
{
    return scale->method == SG_METHOD_ADAPTIVE && scale->index == 0 &&
           *scale->profile->network.model_id;
}

static float mean_chroma(float red_blue, float magenta_green)
{
    return hypotf(red_blue, magenta_green) / (float)G_SQRT2;
}

static void code_from_spectrum(const SgModel *model, const SgProfile *profile, int scale,
                               float *code)
{
    g_autofree SgDense *first = sg_dense_new(model, "spectrum.first", TRUE);
    g_autofree SgDense *second = sg_dense_new(model, "spectrum.second", FALSE);
    float logarithms[2 * SG_SPECTRUM_POINTS], hidden[SG_DENSE_WIDTH];
    float spectrum[SG_MAX_COLORS][SG_SPECTRUM_POINTS] = {0};
    const int colors = profile->colors;

    for (int c = 0; c < colors; c++)
        sg_spectrum_shrink(profile->spectrum[c], scale, spectrum[c]);
    for (int i = 0; i < SG_SPECTRUM_POINTS; i++) {
        float luma = spectrum[0][i];
        float chroma = colors == 1 ? luma : mean_chroma(spectrum[1][i], spectrum[2][i]);
        logarithms[i] = logf(MAX(luma, MIN_AMPLITUDE));
        logarithms[SG_SPECTRUM_POINTS + i] = logf(MAX(chroma, MIN_AMPLITUDE));
    }
    sg_dense_apply(first, logarithms, hidden);
    sg_dense_apply(second, hidden, code);
    for (int i = 0; i < SG_CODE_SIZE; i++)
        code[i] = tanhf(code[i]);
}

static gboolean is_white(const float *code)
{
    g_autofree SgDense *layer = sg_dense_new(&sg_adaptive_model, "whiteness", FALSE);
    float whiteness = 0;

    sg_dense_apply(layer, code, &whiteness);
    return whiteness > 0;
}

static float ramp(float value, float start, float end)
{
    return sg_clamp((value - start) / (end - start), 0, 1);
}

/* A low fit has measured some other noise. Faint noise leaves no islands that show, and may well be
 * felt or haze, which only the estimator's code tells. Linear light has no scale for that. */
static float find_spectrum_share(const SgProfile *profile)
{
    const SgMeanLevels luma = sg_find_mean_luma_levels(profile);

    if (is_white(profile->network.code))
        return 0;
    return SPECTRUM_SHARE *
           ramp(luma.fitted / MAX(luma.learned, SG_MIN_DEVIATION), LOW_FIT, SOUND_FIT) *
           (profile->is_linear ? 1 : ramp(luma.learned, FAINT_NOISE, PLAIN_NOISE));
}

/* Given its estimator's code alone, the network takes unfamiliar coarse noise for detail, and
 * leaves islands of it. The measured spectrum leaves none, but knows nothing of direction. */
static void find_code(const SgModel *model, const SgScale *scale, float *code)
{
    const float *own = scale->profile->network.code;
    SgProfile profile = *scale->profile;

    if (has_estimate(scale) && g_str_equal(profile.network.model_id, model->id)) {
        const float share = find_spectrum_share(&profile);

        code_from_spectrum(model, &profile, 0, code);
        for (int i = 0; i < SG_CODE_SIZE; i++)
            code[i] = own[i] + share * (code[i] - own[i]);
        return;
    }
    /* Version 0.1.0 stored the fit unchecked, with whatever texture it took for noise. */
    if (has_estimate(scale))
        sg_profile_follow_network(&profile);
    code_from_spectrum(model, &profile, scale->index, code);
}

/* Linear light is not rounded, since it is stretched afterwards, and often binned or measured. */
static gsize prepare(SgScale *scale)
{
    const SgModel *model = model_of(scale);
    Prepared *prepared = scale->prepared = g_new0(Prepared, 1);

    find_code(model, scale, prepared->code);
    sg_network_init(&prepared->network, model,
                    prefix_of(scale, model == &sg_adaptive_model && is_white(prepared->code)),
                    scale->network_format, !scale->profile->is_linear);
    return prepared->network.table_bytes;
}

static void fill_tables(const SgScale *scale, void *tables)
{
    const Prepared *prepared = scale->prepared;

    sg_network_fill_tables(&prepared->network, prepared->code, tables);
}

static SgRect input_rect(const SgScale *scale, SgRect output)
{
    return sg_graph_input_rect(sg_model_get_graph(model_of(scale), prefix_of(scale, FALSE)),
                               scale->layer, output);
}

/* Luma and chroma, with the strength applied. */
static SgLevels find_levels(const SgScale *scale)
{
    SgLevels levels = has_estimate(scale) ? scale->profile->network.levels : scale->levels;
    float *luma = levels.deviation[0], *chroma = levels.deviation[1];

    sg_strength_shape_levels(&scale->strength, &levels);
    for (int i = 0; i < levels.count; i++) {
        if (!has_estimate(scale)) {
            luma[i] *= scale->profile->colors == 1 ? SG_GREY_LUMA : 1;
            chroma[i] = mean_chroma(chroma[i], levels.deviation[2][i]);
        }
        luma[i] *= scale->strength.factor;
        chroma[i] *= chroma[i] < SG_MIN_DEVIATION ? 0 : scale->strength.factor;
    }
    return levels;
}

static float find_loudest(const SgLevels *levels)
{
    float loudest = SG_MIN_DEVIATION;

    for (int i = 0; i < levels->count; i++)
        loudest = fmaxf(loudest, fmaxf(levels->deviation[0][i], levels->deviation[1][i]));
    return loudest;
}

static float find_value_scale(float loudest)
{
    int exponent = 0;

    (void)frexpf(loudest, &exponent);
    return ldexpf(1, LEVEL_EXPONENT - exponent);
}

static void record(SgProgram *program, const SgScale *scale, G_GNUC_UNUSED const void *tables,
                   SgPlanes noisy, SgPlanes output)
{
    SgEnterArgs enter = {.noisy = noisy, .levels = find_levels(scale), .gains = scale->gains};
    const float loudest = find_loudest(&enter.levels);
    SgTensor tensors[SG_MAX_NODES];
    SgNetwork network = ((const Prepared *)scale->prepared)->network;

    network.fineness = sg_clamp(loudest / LOUD_NOISE, 1, MAX_FINENESS);
    enter.scale = find_value_scale(loudest * scale->highest_gain);
    sg_network_record(&network, program, scale->tables, scale->layer, output.rect, &enter, tensors);

    SgLeaveArgs leave = {.noisy = noisy,
                         .level_map = enter.level_map,
                         .output = output,
                         .change = tensors[network.graph->count - 1],
                         .cell = enter.cell,
                         .gain = 1 / enter.scale / (noisy.channels == 1 ? SG_GREY_LUMA : 1)};
    sg_program_add(program, (SgCommand){SG_STAGE_LEAVE, output.rect, .leave = leave});
}

const SgMethod sg_adaptive_method = {
    .cpu_nanoseconds = {250, 450, 1900},
    .prepare = prepare,
    .fill_tables = fill_tables,
    .input_rect = input_rect,
    .record = record,
};

const SgMethod sg_dncnn_method = {
    .cpu_nanoseconds = {4500, 4500, 4500},
    .prepare = prepare,
    .fill_tables = fill_tables,
    .input_rect = input_rect,
    .record = record,
};
