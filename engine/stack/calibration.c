#include "engine/stack/calibration.h"

#include "base/allocate.h"
#include "base/share.h"
#include "engine/noise/spectrum.h"
#include "engine/stack/align/image.h"
#include "engine/stack/piece.h"
#include "fallback/cpu-stages.h"
#include "stages/plane-math.h"

#define PROBE_PX 64
#define MOST_PROBES 64
#define LEAST_PROBES 12
#define PROBED_SHARE 4 /* one pixel in this many, between those limits */
#define LANES 4        /* of probes, each with its own memory */
#define PROBE_NANOSECONDS 150000
#define WINDOW 4   /* a side, as the stage has it */
#define WINDOWS 16 /* of a probe, at each level */
#define MARKS (SG_SIGNATURE_LENGTH / MOST_PROBES)

#define QUIET_SHARE 0.4F   /* of the windows are taken to show nothing but noise */
#define QUIET_TO_MEAN 1.2F /* from that quantile of chi-squared to its mean */
#define QUIETEST_SHARE 0.1F
#define USUAL_SPREAD 1.9F /* between those two quantiles, which the tolerances allow for */
#define MOST_SCATTER 4.0F
/* Bounds around what the profile foretells. Beyond the upper ones, most of the scene moves. */
#define LEAST_POWER 0.4F
static const float most_powers[SG_TEST_LEVELS] = {2.5F, 3, 4};
#define LOUD_POWER 3.0F
#define LEAST_VARIANCE 0.25F
#define MOST_VARIANCE 32.0F
#define EVEN_VARIANCE 1.25F /* a ratio that is no more than the error of measuring it */
#define COPY_POWER 0.02F    /* of what two frames with their own noise differ by */

/* Of the luma's finest detail at half the size, in a square of 16 pixels. */
typedef struct {
    float reference, frame, difference;
} Energies;

/* All is NaN where the frame has no pixels, or where neither frame varies. */
typedef struct {
    float powers[SG_TEST_LEVELS][SG_MAX_COLORS][WINDOWS];
    Energies energies[WINDOWS];
    float marks[MARKS];
} Findings;

typedef struct {
    const SgMerging *merging;
    const SgHeldFrame *reference, *frame;
    int columns, rows, lanes;
    gsize lane_bytes;
    uint8_t *memory;
    Findings *findings;
} Survey;

/* On the smallest level's grid. */
static int place(int index, int count, int length)
{
    return MAX(length - PROBE_PX, 0) * (2 * (gint64)index + 1) / (2 * (gint64)count) &
           -(1 << SG_TEST_LEVELS);
}

static SgPiece record_probe(const Survey *survey, int index)
{
    const SgMerging *merging = survey->merging;
    const SgRect rect = sg_rect_intersect(
        (SgRect){place(index % survey->columns, survey->columns, merging->width),
                 place(index / survey->columns, survey->rows, merging->height), PROBE_PX, PROBE_PX},
        (SgRect){0, 0, merging->width, merging->height});

    return sg_piece_record(merging, survey->frame->format, rect);
}

/* The square of this side at the `index`th of 4 by 4 places, in pixels. Empty if the frame lacks a
 * corner of it. */
static SgRect find_square(const SgPiece *probe, int index, int side)
{
    const SgRect all = probe->mean.rect;
    const int spacing = MAX(side, PROBE_PX / WINDOW);
    const SgRect square = {all.x + index % WINDOW * spacing, all.y + index / WINDOW * spacing, side,
                           side};

    for (int k = 0; k < 4; k++) {
        const int x = square.x + k % 2 * (side - 1), y = square.y + k / 2 * (side - 1);

        if (!sg_rect_contains(all, x, y) ||
            sg_get(probe->memory, &probe->planes.penalties[0], 0, x, y) > 0)
            return (SgRect){0};
    }
    return square;
}

static float measure_power(const SgPiece *probe, SgRect square, int level, int channel)
{
    float sum = 0;

    for (int i = 0; i < WINDOW * WINDOW && square.width > 0; i++) {
        const float value =
            sg_get(probe->memory, &probe->planes.differences[level], channel,
                   (square.x >> level) + i % WINDOW, (square.y >> level) + i / WINDOW);
        sum += value * value;
    }
    return square.width > 0 ? sum / (WINDOW * WINDOW) : NAN;
}

static float get_luma(const SgPiece *probe, int x, int y)
{
    float opponent[SG_MAX_COLORS];

    sg_load_opponent(sg_pixel_at(probe->memory, &probe->mean, x, y), probe->mean.format, opponent);
    return opponent[0];
}

/* Takes the checkerboard pattern of each 4 by 4 pixels, which slopes and straight edges lack. */
static Energies measure_energies(const SgPiece *probe, SgRect square)
{
    Energies sums = {0};

    for (int y = square.y; y < sg_rect_bottom(square); y += 4) {
        for (int x = square.x; x < sg_rect_right(square); x += 4) {
            const float unit = sg_get(probe->memory, &probe->planes.units, 0, x, y);
            float reference = 0, difference = 0;

            for (int i = 0; i < 16; i++) {
                const int column = x + i % 4, row = y + i / 4;
                const float sign = (i % 4 < 2) == (i / 4 < 2) ? 1 : -1;

                reference += sign * get_luma(probe, column, row) / unit;
                difference += sign * sg_get(probe->memory, &probe->planes.units, 0, column, row) /
                              unit *
                              sg_get(probe->memory, &probe->planes.differences[0], 0, column, row);
            }
            sums.reference += reference * reference;
            sums.frame += (reference + difference) * (reference + difference);
            sums.difference += difference * difference;
        }
    }
    return sums;
}

static gboolean varies(const SgPiece *probe, SgRect square)
{
    for (int i = 1; i < square.width; i++) {
        if (get_luma(probe, square.x + i, square.y + i) != get_luma(probe, square.x, square.y))
            return TRUE;
    }
    return FALSE;
}

static void examine(const SgPiece *probe, Findings *findings)
{
    for (int i = 0; i < WINDOWS; i++) {
        const SgRect square = find_square(probe, i, PROBE_PX / WINDOW);
        const gboolean has_noise = square.width > 0 && varies(probe, square);

        findings->energies[i] =
            has_noise ? measure_energies(probe, square) : (Energies){NAN, NAN, NAN};
        for (int k = i; k < MARKS; k += WINDOWS)
            findings->marks[k] = has_noise ? sg_get(probe->memory, &probe->planes.differences[0], 0,
                                                    square.x + k % square.width, square.y + k / 4)
                                           : NAN;
        for (int level = 0; level < SG_TEST_LEVELS; level++) {
            const SgRect window = has_noise ? find_square(probe, i, WINDOW << level) : (SgRect){0};

            for (int c = 0; c < probe->mean.format.colors; c++)
                findings->powers[level][c][i] = measure_power(probe, window, level, c);
        }
    }
}

static void run_lanes(int first, int end, gpointer data)
{
    const Survey *survey = data;
    uint8_t *scratch = survey->memory + first * survey->lane_bytes;
    const int count = survey->columns * survey->rows;

    memcpy(scratch + SG_SCRATCH_BYTES, survey->merging->task.tables,
           survey->merging->task.table_bytes);
    for (int i = first * count / survey->lanes; i < end * count / survey->lanes; i++) {
        SgPiece probe = record_probe(survey, i);
        g_autoptr(SgProgram) program = probe.program;

        sg_piece_run(&probe, survey->reference, survey->frame, scratch);
        examine(&probe, &survey->findings[i]);
    }
}

/* The difference has the noise of both. In the plainest squares, the scene adds alike to each
 * frame's own energy, so those tell how it is split. */
static float find_variance(const Findings *findings, int count)
{
    float sums[MOST_PROBES * WINDOWS];
    double excess = 0, both = 0;
    gsize known = 0;

    for (int i = 0; i < count * WINDOWS; i++) {
        const Energies energies = findings[i / WINDOWS].energies[i % WINDOWS];

        sums[known] = energies.reference + energies.frame;
        known += sums[known] > 0;
    }

    const float limit = sg_quantile(sums, known, 0.5F);
    for (int i = 0; i < count * WINDOWS; i++) {
        const Energies energies = findings[i / WINDOWS].energies[i % WINDOWS];

        if (energies.reference + energies.frame <= limit) {
            excess += energies.frame - energies.reference;
            both += energies.difference;
        }
    }
    if (known < WINDOWS || both == 0)
        return 1;

    const float ratio = excess < both ? (float)((both + excess) / (both - excess)) : MOST_VARIANCE;
    if (ratio < EVEN_VARIANCE && ratio > 1 / EVEN_VARIANCE)
        return 1;
    return sg_clamp(ratio, LEAST_VARIANCE, MOST_VARIANCE);
}

static float find_power(const Findings *findings, int count, int level, int channel, float share)
{
    float powers[MOST_PROBES * WINDOWS];
    gsize known = 0;

    for (int i = 0; i < count * WINDOWS; i++) {
        powers[known] = findings[i / WINDOWS].powers[level][channel][i % WINDOWS];
        known += !isnan(powers[known]);
    }
    return known > 0 ? sg_quantile(powers, known, share) : NAN;
}

/* JPEG and a camera's own denoising leave colour noise so smooth that a window holds one or two
 * samples of it, and its power scatters widely. The quiet windows show that too: the loudest exceed
 * them by about the square of their own spread. */
static float find_scatter(const Findings *findings, int count, int level, int channel)
{
    const float spread = find_power(findings, count, level, channel, QUIET_SHARE) /
                         find_power(findings, count, level, channel, QUIETEST_SHARE);

    return spread > USUAL_SPREAD ? MIN(powf(spread / USUAL_SPREAD, 2), MOST_SCATTER) : 1;
}

void sg_foretell_powers(const SgProfile *noise, SgPowers *powers)
{
    const float *typical = noise->typical_deviation;

    for (int c = 0; c < noise->colors; c++) {
        const float ratio = typical[0] > SG_MIN_DEVIATION ? typical[c] / typical[0] : 1;

        for (int level = 0; level < SG_TEST_LEVELS; level++)
            powers->values[level][c] =
                ratio * ratio * sg_spectrum_variance(noise->spectrum[c], level);
    }
}

/* JPEG hides colour noise from a profile, so chroma may have as much as luma. Where the frames have
 * no colour at all, rounding must not count as a difference. */
static void set_powers(SgMerging *merging, const Findings *findings, int count, int colors,
                       const SgPowers *foretold)
{
    for (int level = 0; level < SG_TEST_LEVELS; level++) {
        const float *expected = foretold->values[level];

        for (int c = 0; c < colors; c++) {
            const float found = QUIET_TO_MEAN * find_power(findings, count, level, c, QUIET_SHARE) *
                                2 / (1 + merging->variance);

            merging->powers.values[level][c] =
                sg_clamp(isnan(found) ? expected[c] : found,
                         LEAST_POWER * MAX(expected[c], expected[0] / 16),
                         most_powers[level] * MAX(expected[c], expected[0]));
            if (c == 0)
                merging->excesses[level] = isnan(found) ? 1 : found / expected[0];
            else
                merging->powers.values[level][c] *= find_scatter(findings, count, level, c);
        }
    }
}

static float find_loud_share(const SgMerging *merging, const Findings *findings, int count)
{
    const float limit = LOUD_POWER * merging->powers.values[0][0] * (1 + merging->variance) / 2;
    int loud = 0, known = 0;

    for (int i = 0; i < count * WINDOWS; i++) {
        const float power = findings[i / WINDOWS].powers[0][0][i % WINDOWS];

        loud += power > limit;
        known += !isnan(power);
    }
    return (float)loud / (float)MAX(known, 1);
}

gboolean sg_merging_calibrate(SgMerging *merging, const SgHeldFrame *reference,
                              const SgHeldFrame *frame, const SgPowers *foretold,
                              SgSignature *signature, GError **error)
{
    const double squares = (double)merging->width * merging->height / (PROBE_PX * PROBE_PX);
    const int most =
        (int)CLAMP(squares / PROBED_SHARE, MIN(LEAST_PROBES, squares + 1), MOST_PROBES);
    const int rows =
        CLAMP((int)lround(sqrt((double)most * merging->height / merging->width)), 1, most);
    const int count = most / rows * rows;
    Survey survey = {merging,     reference, frame,
                     most / rows, rows,      .lanes = count > LEAST_PROBES ? LANES : 1};

    for (int i = 0; i < count; i++) {
        g_autoptr(SgProgram) program = record_probe(&survey, i).program;
        survey.lane_bytes = MAX(survey.lane_bytes, SG_SCRATCH_BYTES + program->peak);
    }
    g_autofree Findings *findings = survey.findings = sg_allocate(
        count * sizeof *findings + SG_MEMORY_ALIGNMENT + survey.lanes * survey.lane_bytes, error);
    if (!findings)
        return FALSE;
    survey.memory = sg_memory_align_pointer((uint8_t *)(findings + count));
    sg_share(survey.lanes, (gsize)PROBE_NANOSECONDS * count / survey.lanes, run_lanes, &survey);

    merging->variance = find_variance(findings, count);
    set_powers(merging, findings, count, frame->format.colors, foretold);
    merging->loud_share = find_loud_share(merging, findings, count);
    for (int i = 0; i < SG_SIGNATURE_LENGTH; i++)
        signature->values[i] = i < count * MARKS ? findings[i / MARKS].marks[i % MARKS] : NAN;
    return TRUE;
}

gboolean sg_signatures_match(const SgSignature *a, const SgSignature *b)
{
    float sum = 0, count = 0;

    for (int i = 0; i < SG_SIGNATURE_LENGTH; i++) {
        const float difference = a->values[i] - b->values[i];

        sum += isnan(difference) ? 0 : difference * difference;
        count += isnan(difference) ? 0 : 1;
    }
    return sum < COPY_POWER * count;
}
