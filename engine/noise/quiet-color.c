/* Blocks of 8x8 pixels are judged by their finest diagonal detail. The picture's own detail is much
 * the same in all channels, so what a channel does not have in common with the others is noise. */
#include "engine/noise/quiet-color.h"

#include "stages/pixel-math.h"

#define BLOCK_PX 8
#define MAX_BLOCKS 4096
#define MIN_BLOCKS 16 /* for a share */
#define TONES 4
#define MIN_SHARE 0.005F /* about the error of one */

/* On training photos with simulated noise, a channel with more than the first share is harmed only
 * in dense texture. That is worth a stage only where another channel needs it anyway. */
#define QUIET_SHARE 0.1F
#define LOW_SHARE 0.25F
#define MIN_QUIET_BLOCKS 0.1F /* of all; detail hides the noise in the rest */

/* The finest detail speaks for all of the noise only if that is about white. At the spectrum's last
 * point, white noise measures 0.9 or more, and the phones of SIDD under 0.65 in each channel. */
#define WHITE_AMPLITUDE 0.75F

typedef struct {
    float mean[SG_MAX_COLORS];
    float energy[SG_MAX_COLORS], total;
    float own[SG_MAX_COLORS]; /* the energy, less what it has in common with the others */
} Block;

/* FALSE if it has a missing pixel, or no detail at all. */
static gboolean describe(const SgSampleWindow *window, SgFormat format, int left, int top,
                         Block *block)
{
    float unused[SG_MAX_COLORS];

    *block = (Block){0};
    for (int quad = 0; quad < BLOCK_PX * BLOCK_PX / 4; quad++) {
        float diagonal[SG_MAX_COLORS] = {0};

        for (int k = 0; k < 4; k++) {
            const int x = left + quad % (BLOCK_PX / 2) * 2 + k % 2;
            const int y = top + quad / (BLOCK_PX / 2) * 2 + k / 2;
            const uint8_t *pixel =
                window->pixels + sg_pixel_bytes(format) * (y * window->width + x);

            if (!sg_load_opponent(pixel, format, unused))
                return FALSE;
            for (int c = 0; c < SG_MAX_COLORS; c++) {
                const float value = sg_load_sample(pixel, format.type, c);
                diagonal[c] += k % 2 == k / 2 ? value : -value;
                block->mean[c] += value / (BLOCK_PX * BLOCK_PX);
            }
        }
        for (int c = 0; c < SG_MAX_COLORS; c++) {
            const float others = (diagonal[(c + 1) % 3] + diagonal[(c + 2) % 3]) / 2;
            block->energy[c] += diagonal[c] * diagonal[c];
            block->own[c] += diagonal[c] * (diagonal[c] - others);
        }
    }
    block->total = block->energy[0] + block->energy[1] + block->energy[2];
    return block->total > 0;
}

static int describe_blocks(const SgSample *sample, Block blocks[MAX_BLOCKS])
{
    const int most = MAX_BLOCKS / sample->count;
    int count = 0;

    for (const SgSampleWindow *w = sample->windows; w < sample->windows + sample->count; w++) {
        const int columns = w->width / BLOCK_PX, all = columns * (w->height / BLOCK_PX);

        for (int i = 0; i < all; i += sg_divide_up(all, most))
            count += describe(w, sample->format, i % columns * BLOCK_PX, i / columns * BLOCK_PX,
                              &blocks[count]);
    }
    return count;
}

/* Among the blocks whose mean lies in that range, of which the flat ones count most. 0 if there are
 * too few. */
static float share_between(const Block *blocks, int count, int channel, float low, float high)
{
    double own = 0, all = 0;
    int found = 0;

    for (const Block *block = blocks; block < blocks + count; block++) {
        if (block->mean[channel] >= low && block->mean[channel] <= high) {
            own += block->own[channel] / block->total;
            all += (block->own[0] + block->own[1] + block->own[2]) / block->total;
            found++;
        }
    }
    return found < MIN_BLOCKS ? 0 : all > 0 ? (float)(own / all) : 1;
}

/* 1 unless it is under `limit` throughout. */
static float find_share(const Block *blocks, int count, int channel, float limit)
{
    float darkest = G_MAXFLOAT, brightest = -G_MAXFLOAT;
    int quiet_blocks = 0;

    for (const Block *block = blocks; block < blocks + count; block++) {
        darkest = MIN(darkest, block->mean[channel]);
        brightest = MAX(brightest, block->mean[channel]);
        quiet_blocks += block->energy[channel] < limit * block->total;
    }
    /* Grey noise is common to all channels too, but leaves none of them quiet anywhere. */
    if (quiet_blocks < MIN_QUIET_BLOCKS * (float)count)
        return 1;
    /* A channel that is merely clipped or dark in most of the picture is noisy in other tones. */
    for (int tone = 0; tone < TONES; tone++) {
        const float span = (brightest - darkest) / TONES, low = darkest + span * (float)tone;
        if (share_between(blocks, count, channel, low, low + span) > limit)
            return 1;
    }
    return MAX(share_between(blocks, count, channel, darkest, brightest), MIN_SHARE);
}

static gboolean is_white(const SgProfile *profile)
{
    for (int c = 0; c < profile->colors; c++) {
        if (profile->spectrum[c][SG_SPECTRUM_POINTS - 1] >= WHITE_AMPLITUDE)
            return TRUE;
    }
    return FALSE;
}

void sg_measure_color_shares(SgProfile *profile, const SgSample *sample)
{
    float *shares = profile->color_shares;

    memset(shares, 0, sizeof profile->color_shares);
    if (profile->colors == 1 || !is_white(profile))
        return;

    g_autofree Block *blocks = g_new(Block, MAX_BLOCKS);
    const int count = describe_blocks(sample, blocks);
    gboolean has_quiet = FALSE;

    for (int c = 0; c < SG_MAX_COLORS && count >= TONES * MIN_BLOCKS; c++)
        has_quiet |= find_share(blocks, count, c, QUIET_SHARE) < 1;
    for (int c = 0; c < SG_MAX_COLORS && has_quiet; c++)
        shares[c] = find_share(blocks, count, c, LOW_SHARE);
}

gboolean sg_has_quiet_color(const SgProfile *profile)
{
    return profile->color_shares[0] + profile->color_shares[1] + profile->color_shares[2] > 0;
}
