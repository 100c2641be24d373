#include "batch/picture/likeness.h"

#include "batch/picture/metadata.h"
#include "gimp/pixels.h"

#include <math.h>

#define MOST_CELLS 32 /* a side */
#define LEAST_CELL_PX 16
/* In levels of 255, for the cells' means. Denoising and a JPEG's loss move them by 1 or 2. */
#define MOST_TYPICAL_DIFFERENCE 4
#define MOST_DIFFERENCE 16
#define MOST_NOISE_SHARE 0.9
#define NO_NOISE 1.0 /* on the scale of `sigma` */

typedef struct {
    int width, height, picture_count;
    int cell_count;
    double means[MOST_CELLS * MOST_CELLS * 3];
    double noise;
    GStrv shot;
} Summary;

static void summary_free(Summary *summary)
{
    g_strfreev(summary->shot);
    g_free(summary);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Summary, summary_free)

static gboolean measure_noise(GimpDrawable *layer, double *noise)
{
    g_auto(SgSettings) automatic;
    g_auto(SgSource) source;
    SgProfile profile;

    sg_settings_init(&automatic);
    if (!sg_source_open(&source, gimp_drawable_get_buffer(layer), NULL) ||
        !sg_profile_obtain(&profile, &automatic, &source.layer, NULL))
        return FALSE;
    *noise = hypot(sg_profile_luminance_noise(&profile), sg_profile_color_noise(&profile));
    /* An output can be linear where its input is not. This is the ratio in the mid-tones. */
    *noise *= profile.is_linear ? 1.2 : 1;
    return TRUE;
}

static gboolean summarize(const char *path, const SgClaim *claim, Summary *summary)
{
    g_auto(SgPicture) picture = {.path = path};

    if (!sg_inspect(path, TRUE, &picture.facts, NULL) ||
        !sg_picture_load(&picture, NULL, claim, NULL))
        return FALSE;
    summary->shot = sg_metadata_identify_shot(&picture);
    sg_metadata_turn_upright(&picture);
    GimpDrawable *layer = sg_picture_get_base(&picture);
    summary->width = gimp_drawable_get_width(layer);
    summary->height = gimp_drawable_get_height(layer);
    summary->picture_count = (int)picture.layers->len;

    int across = CLAMP(summary->width / LEAST_CELL_PX, 1, MOST_CELLS);
    int down = CLAMP(summary->height / LEAST_CELL_PX, 1, MOST_CELLS);
    summary->cell_count = across * down;
    sg_samples_average(layer, across, down, summary->means);
    return measure_noise(layer, &summary->noise);
}

static gboolean show_the_same(const Summary *first, const Summary *second)
{
    double squares = 0, most = 0;

    if (first->width != second->width || first->height != second->height ||
        first->picture_count != second->picture_count)
        return FALSE;
    for (int i = 0; i < 3 * first->cell_count; i++) {
        double difference = 255 * fabs(first->means[i] - second->means[i]);
        squares += difference * difference;
        most = MAX(most, difference);
    }
    return most <= MOST_DIFFERENCE &&
           sqrt(squares / (3 * first->cell_count)) <= MOST_TYPICAL_DIFFERENCE;
}

/* The frames of a burst show the same. */
static gboolean are_other_shots(const Summary *first, const Summary *second)
{
    for (int i = 0; first->shot[i]; i++) {
        if (*first->shot[i] && *second->shot[i] && !g_str_equal(first->shot[i], second->shot[i]))
            return TRUE;
    }
    return FALSE;
}

gboolean sg_looks_denoised(const char *input, const char *output, const SgSettings *settings,
                           const SgClaim *claim)
{
    g_autoptr(Summary) before = g_new0(Summary, 1), after = g_new0(Summary, 1);

    if (!summarize(input, claim, before) || !summarize(output, claim, after) ||
        are_other_shots(before, after) || !show_the_same(before, after))
        return FALSE;
    return after->noise <= MAX(MOST_NOISE_SHARE * before->noise, NO_NOISE) ||
           (settings->luminance == 0 && settings->color == 0);
}
