#include "engine/noise/flat.h"

#include "engine/noise/profile.h"

#include <math.h>

#define MIN_ENERGY (SG_MIN_DEVIATION * SG_MIN_DEVIATION / 4)
/* Of the strongest ring. The rounding of a clean ramp leaves some rings empty, and a spectrum that
 * steep does not fit a float. */
#define MIN_RING_SHARE 1e-6F

typedef struct {
    float least_share[2];  /* of the halves that count as flat: at full size, and at coarser ones */
    float reach;           /* more are taken while they score under this times the noise */
    float half_ratio;      /* an edge can hide from one half, but noise does not differ so much */
    float choosing_power;  /* below 0 favours the low rings, where texture shows first */
    float measuring_power; /* above 0 favours the high rings, where least of it is left */
    float faint_ring; /* rings under this share of the strongest are mostly a JPEG's rounding */
} Rules;

/* Pictures have little fine colour, and JPEG leaves many blocks with no colour noise at all. So
 * much of chroma counts as flat, and little of luma. The numbers were fitted on training photos
 * with simulated noise, then adjusted on the sets of bench/run. */
static const Rules luma_rules = {.least_share = {0.06F, 0.02F},
                                 .reach = 0.95F,
                                 .half_ratio = 2.3F,
                                 .choosing_power = -1.5F,
                                 .measuring_power = 3,
                                 .faint_ring = 0.015F};
static const Rules chroma_rules = {
    .least_share = {0.4F, 0.15F}, .reach = 0.75F, .half_ratio = 3.6F, .faint_ring = 0.45F};

/* Weights that make a half's score 1 when its energies equal `rings`. */
static void find_weights(const Rules *rules, float power, const SgRings rings, SgRings weights)
{
    float strongest = 0, total = 0;

    for (int r = 0; r < SG_RINGS; r++)
        strongest = MAX(strongest, rings[r]);
    for (int r = 0; r < SG_RINGS; r++) {
        weights[r] = powf((float)r + 1, power) / (rings[r] + rules->faint_ring * strongest);
        total += weights[r] * rings[r];
    }
    for (int r = 0; r < SG_RINGS; r++)
        weights[r] /= total;
}

static float normalize(const SgBlockSet *set, int index, float energy)
{
    return set->variances ? energy / set->variances[index] : energy;
}

static float score(const SgBlockSet *set, int index, int half, const SgRings weights)
{
    float sum = 0;
    for (int r = 0; r < SG_RINGS; r++)
        sum += weights[r] * set->blocks[index].energy[set->channel][half][r];
    return normalize(set, index, sum);
}

/* Scores are binned by their float bits: 16 bins an octave, over the whole range. */
#define BIN_SHIFT 19
#define BINS (1 << (31 - BIN_SHIFT))

static int bin_of(float value)
{
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return (int)(bits >> BIN_SHIFT) % BINS;
}

/* Starts from the flattest halves, and takes in more for as long as they score like the noise in
 * their other halves. Returns the last bin taken. */
static int find_flat_bins(const SgBlockSet *set, const Rules *rules, const SgRings weights)
{
    g_autofree int *counts = g_new0(int, BINS);
    g_autofree double *sums = g_new0(double, BINS);
    int least = (int)(rules->least_share[set->scale > 0] * SG_HALVES * (float)set->count);
    int count = 0, bin = 0;
    double sum = 0;

    for (int i = 0; i < set->count; i++) {
        float scores[SG_HALVES] = {score(set, i, 0, weights), score(set, i, 1, weights)};
        for (int half = 0; half < SG_HALVES; half++) {
            counts[bin_of(scores[half])]++;
            sums[bin_of(scores[half])] += MIN(scores[!half], rules->half_ratio * scores[half]);
        }
    }
    while (bin < BINS && (count < MAX(least, SG_MIN_BLOCKS) ||
                          bin <= bin_of(rules->reach * (float)(sum / count)))) {
        count += counts[bin];
        sum += sums[bin++];
    }
    return bin - 1;
}

SgFlat sg_find_flat(const SgBlockSet *set, const SgRings expected)
{
    const Rules *rules = set->channel == 0 ? &luma_rules : &chroma_rules;
    SgRings weights;
    SgFlat flat = {0};
    float count = 0;

    find_weights(rules, rules->choosing_power, expected, weights);
    int last_bin = find_flat_bins(set, rules, weights);
    for (int i = 0; i < set->count; i++) {
        float scores[SG_HALVES] = {score(set, i, 0, weights), score(set, i, 1, weights)};
        for (int half = 0; half < SG_HALVES; half++) {
            if (bin_of(scores[!half]) > last_bin)
                continue;
            float most = rules->half_ratio * scores[!half];
            float share = normalize(set, i, scores[half] > most ? most / scores[half] : 1);
            for (int r = 0; r < SG_RINGS; r++)
                flat.rings[r] += share * set->blocks[i].energy[set->channel][half][r];
            count++;
        }
    }
    find_weights(rules, rules->measuring_power, expected, weights);
    float faintest = MIN_ENERGY;
    for (int r = 0; r < SG_RINGS; r++)
        faintest = MAX(faintest, MIN_RING_SHARE * flat.rings[r] / count);
    for (int r = 0; r < SG_RINGS; r++) {
        flat.rings[r] = MAX(flat.rings[r] / count, faintest);
        flat.variance += weights[r] * flat.rings[r];
    }
    /* The next round divides by it. */
    flat.variance = MAX(flat.variance, MIN_ENERGY);
    return flat;
}
