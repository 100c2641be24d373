#include "batch/picture/colors.h"

#include "base/i18n.h"

#include <math.h>

#define SAME_PRIMARIES 0.01 /* in XYZ; profiles of sRGB differ by less */
#define ROUNDING_MARGIN 0.001F
/* A lossy file rings past black and white at sharp edges. */
#define RINGING_MARGIN 0.05F
#define RINGING_SHARE 0.001

gboolean sg_colors_have_profile(GimpImage *image)
{
    g_autoptr(GimpColorProfile) profile = gimp_image_get_color_profile(image);
    return profile != NULL;
}

gboolean sg_colors_are_linear(GimpImage *image)
{
    g_autoptr(GimpColorProfile) profile = gimp_image_get_effective_color_profile(image);
    return gimp_color_profile_is_linear(profile);
}

GimpColorProfile *sg_colors_curve_profile(GimpImage *image)
{
    g_autoptr(GimpColorProfile) profile = gimp_image_get_color_profile(image);

    if (!profile || !gimp_color_profile_is_linear(profile))
        return NULL;
    return gimp_color_profile_is_gray(profile)
               ? gimp_color_profile_new_d65_gray_srgb_trc()
               : gimp_color_profile_new_srgb_trc_from_color_profile(profile);
}

gboolean sg_colors_are_wide(const SgPicture *picture)
{
    GimpDrawable *layer = sg_picture_get_base(picture);
    const Babl *to_srgb =
        babl_fish(babl_format_with_space("RGB float", gimp_drawable_get_format(layer)),
                  babl_format("RGB float"));
    const float primaries[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    float in_srgb[9];
    gboolean differs = FALSE;

    babl_process(to_srgb, primaries, in_srgb, 3);
    for (gsize i = 0; i < G_N_ELEMENTS(primaries); i++)
        differs |= fabsf(in_srgb[i] - primaries[i]) > SAME_PRIMARIES;
    return differs && !gimp_drawable_is_gray(layer);
}

SgCodePoints sg_colors_get_code_points(const SgFileFacts *facts, const SgFileFormat *format)
{
    SgCodePoints own = facts->code_points;
    gboolean is_plain = own.primaries <= SG_PRIMARIES_UNKNOWN &&
                        (own.curve == SG_CURVE_SRGB || own.curve == SG_CURVE_UNKNOWN);

    if (!facts->format || !(facts->format->traits & format->traits & SG_FILE_HAS_CODE_POINTS))
        return (SgCodePoints){0};
    if (sg_facts_have_hdr_curve(facts))
        return own;
    /* More programs know a profile than a PNG's code points, and GIMP makes one of them. */
    gboolean goes_by_profile =
        facts->has_icc_profile || own.curve == SG_CURVE_LINEAR || format->id == SG_FILE_PNG;
    return is_plain || goes_by_profile ? (SgCodePoints){0} : own;
}

gboolean sg_colors_check(const SgFileFacts *facts, const SgFileFormat *format, GError **error)
{
    const char *curve = facts->code_points.curve == SG_CURVE_PQ ? "PQ" : "HLG";

    if (!sg_facts_have_hdr_curve(facts) || sg_colors_get_code_points(facts, format).curve != 0)
        return TRUE;
    if (facts->format->traits & SG_FILE_HAS_CODE_POINTS)
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                    _("It is HDR with the curve %s, which only PNG, AVIF and HEIF would keep."),
                    curve);
    else
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                    _("It is HDR with the curve %s, which GIMP does not keep in this format. "
                      "Convert it to PNG or AVIF first."),
                    curve);
    return FALSE;
}

static void apply_primaries(const SgPicture *picture)
{
    const SgChromaticity *xy = picture->facts.primaries, d65 = {0.3127, 0.3290};
    const Babl *curve =
        babl_trc(picture->facts.code_points.curve == SG_CURVE_LINEAR ? "linear" : "sRGB");
    const Babl *space = babl_space_from_chromaticities(NULL, d65.x, d65.y, xy[0].x, xy[0].y,
                                                       xy[1].x, xy[1].y, xy[2].x, xy[2].y, curve,
                                                       NULL, NULL, BABL_SPACE_FLAG_EQUALIZE);
    int length = 0;
    const char *icc = babl_space_get_icc(space, &length);
    g_autoptr(GimpColorProfile) profile =
        gimp_color_profile_new_from_icc_profile((const guint8 *)icc, length, NULL);

    if (picture->facts.is_loaded_as_srgb)
        gimp_image_convert_color_profile(picture->image, profile,
                                         GIMP_COLOR_RENDERING_INTENT_RELATIVE_COLORIMETRIC, FALSE);
    else
        gimp_image_set_color_profile(picture->image, profile);
}

static void convert_to_srgb(const SgPicture *picture)
{
    g_autoptr(GimpColorProfile) standard = gimp_drawable_is_gray(sg_picture_get_base(picture))
                                               ? gimp_color_profile_new_d65_gray_srgb_trc()
                                               : gimp_color_profile_new_rgb_srgb();
    gimp_image_convert_color_profile(picture->image, standard,
                                     GIMP_COLOR_RENDERING_INTENT_RELATIVE_COLORIMETRIC, TRUE);
}

static gboolean would_clip(const SgPicture *picture, const SgFileFormat *format)
{
    const SgFileFacts *facts = &picture->facts;
    GimpDrawable *layer = sg_picture_get_base(picture);
    gboolean stays_float =
        format->id == SG_FILE_EXR ||
        (format->max_bits >= 32 &&
         (picture->depth == 0 || picture->depth >= sg_samples_count_bits(layer)));

    if (stays_float || !sg_samples_are_floats(layer))
        return FALSE;
    return facts->is_lossy ? sg_samples_measure_excess(layer, RINGING_MARGIN) > RINGING_SHARE
                           : sg_samples_measure_excess(layer, ROUNDING_MARGIN) > 0;
}

/* GIMP 3.0 fails to take a profile off, and under a linear one it makes 16 bits of a PNG's 8. */
static void drop_profile(const SgPicture *picture, const SgFileFormat *format)
{
    gboolean is_own_png = format->id == SG_FILE_PNG && sg_picture_keeps_tags(picture, format);
    g_autoptr(GimpColorProfile) curved =
        is_own_png ? sg_colors_curve_profile(picture->image) : NULL;

    gimp_image_set_color_profile(picture->image, curved);
}

static void note_clipping(GPtrArray *losses)
{
    g_ptr_array_add(losses, g_strdup(_("Values beyond black or white are clipped.")));
}

gboolean sg_colors_prepare(SgPicture *picture, const SgFileFormat *format, GPtrArray *losses,
                           GError **error)
{
    SgFileFacts *facts = &picture->facts;
    const Babl *pixels = gimp_drawable_get_format(sg_picture_get_base(picture));

    /* Without a profile, an exporter writes the numbers as they are, unless they are linear. */
    if (sg_picture_keeps_tags(picture, format) ||
        sg_colors_get_code_points(facts, format).curve != 0) {
        if (format->id != SG_FILE_XCF && !(babl_get_model_flags(pixels) & BABL_MODEL_FLAG_LINEAR))
            drop_profile(picture, format);
        if (format->id == SG_FILE_XCF && would_clip(picture, format))
            note_clipping(losses);
        return TRUE;
    }
    /* In a JPEG XL's own gamut, every decoder clips whole numbers. */
    gboolean has_primaries = facts->primaries[0].y > 0;
    gboolean is_bounded = facts->is_loaded_as_srgb && !(facts->parts & SG_PART_FLOATS) &&
                          (has_primaries || !(facts->parts & SG_PART_PROFILE));
    /* Where that gamut does not reach us, take one that holds its colors. */
    if (facts->is_loaded_as_srgb && !has_primaries && (facts->parts & SG_PART_PROFILE) &&
        would_clip(picture, format))
        sg_facts_set_primaries(facts, SG_PRIMARIES_2020);
    if (facts->primaries[0].y > 0 && !gimp_drawable_is_gray(sg_picture_get_base(picture)))
        apply_primaries(picture);
    if (!is_bounded && would_clip(picture, format)) {
        if (facts->format == format && picture->depth == 0) {
            g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                        _("It has values beyond black or white, which GIMP would clip in %s. Write "
                          "it as TIFF or OpenEXR."),
                        format->label);
            return FALSE;
        }
        note_clipping(losses);
    }
    if (!sg_colors_have_profile(picture->image))
        return TRUE;

    gboolean is_wide = sg_colors_are_wide(picture),
             has_place = (format->traits & SG_FILE_HAS_PROFILE) != 0;
    if (!has_place)
        convert_to_srgb(picture);
    if (!has_place && is_wide)
        g_ptr_array_add(losses,
                        g_strdup_printf(_("%s holds no color profile, so its colors became sRGB."),
                                        format->label));
    /* What counts as sRGB needs no profile. */
    if (!has_place || !is_wide)
        facts->parts &= ~SG_PART_PROFILE;
    return TRUE;
}
