/* Each block of 8x8 pixels gives each channel's share of its finest diagonal detail. The picture's
 * own detail is much the same in all channels and evens the shares, so the noise's are among the
 * most uneven. */
#include "engine/noise/quiet-color.h"

#include "stages/pixel-math.h"

#define BLOCK_PX 8
#define MAX_BLOCKS 4096
#define MIN_BLOCKS 16 /* for a quartile */
#define TONES 4
#define BINS 256 /* even in the share's root */

/* On training photos with simulated noise, a channel with more is seldom harmed. */
#define QUIET_SHARE 0.1F

/* The finest detail speaks for all of the noise only if that is about white. At the spectrum's last
 * point, white noise measures 0.9 or more, and the phones of SIDD under 0.6. */
#define WHITE_AMPLITUDE 0.75F

typedef struct {
    float mean[SG_MAX_COLORS], share[SG_MAX_COLORS];
} Block;

/* FALSE if it has a missing pixel, or no detail at all. */
static gboolean describe(const SgSampleWindow *window, SgFormat format, int left, int top,
                         Block *block)
{
    float energy[SG_MAX_COLORS] = {0}, unused[SG_MAX_COLORS];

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
        for (int c = 0; c < SG_MAX_COLORS; c++)
            energy[c] += diagonal[c] * diagonal[c];
    }

    const float total = energy[0] + energy[1] + energy[2];
    for (int c = 0; c < SG_MAX_COLORS && total > 0; c++)
        block->share[c] = energy[c] / total;
    return total > 0;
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

/* Of the shares in the blocks whose mean lies in that range; 0 if there are too few. */
static float lower_quartile(const Block *blocks, int count, int channel, float low, float high)
{
    int histogram[BINS + 1] = {0}, total = 0, bin = 0;

    for (const Block *block = blocks; block < blocks + count; block++) {
        if (block->mean[channel] >= low && block->mean[channel] <= high) {
            histogram[(int)(BINS * sqrtf(block->share[channel]))]++;
            total++;
        }
    }
    if (total < MIN_BLOCKS)
        return 0;
    for (int below = histogram[0]; below < total / 4; below += histogram[bin])
        bin++;
    return powf(((float)bin + 0.5F) / BINS, 2);
}

/* A channel that is merely clipped or dark in most of the picture is noisy in its other tones. */
static float find_share(const Block *blocks, int count, int channel)
{
    float darkest = G_MAXFLOAT, brightest = -G_MAXFLOAT;

    for (const Block *block = blocks; block < blocks + count; block++) {
        darkest = MIN(darkest, block->mean[channel]);
        brightest = MAX(brightest, block->mean[channel]);
    }
    for (int tone = 0; tone < TONES; tone++) {
        const float span = (brightest - darkest) / TONES, low = darkest + span * (float)tone;
        if (lower_quartile(blocks, count, channel, low, low + span) > QUIET_SHARE)
            return 1;
    }
    return lower_quartile(blocks, count, channel, darkest, brightest);
}

void sg_measure_color_shares(SgProfile *profile, const SgSample *sample)
{
    float *shares = profile->color_shares;

    memset(shares, 0, sizeof profile->color_shares);
    if (profile->colors == 1 || profile->spectrum[0][SG_SPECTRUM_POINTS - 1] < WHITE_AMPLITUDE)
        return;

    g_autofree Block *blocks = g_new(Block, MAX_BLOCKS);
    const int count = describe_blocks(sample, blocks);
    for (int c = 0; c < SG_MAX_COLORS; c++)
        shares[c] = count >= TONES * MIN_BLOCKS ? find_share(blocks, count, c) : 1;
    if (MIN(shares[0], MIN(shares[1], shares[2])) == 1)
        memset(shares, 0, sizeof profile->color_shares);
}

gboolean sg_has_quiet_color(const SgProfile *profile)
{
    return profile->color_shares[0] + profile->color_shares[1] + profile->color_shares[2] > 0;
}
