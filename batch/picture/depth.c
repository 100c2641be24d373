#include "batch/picture/depth.h"

#include "batch/picture/colors.h"

typedef enum {
    TYPE_U8,
    TYPE_U16,
    TYPE_HALF,
    TYPE_FLOAT,
} Type;

typedef enum {
    CURVE_LINEAR,
    CURVE_PROFILE,
    CURVE_SRGB,
} Curve;

static Type type_of(int depth)
{
    return depth == 8 ? TYPE_U8 : depth == 16 ? TYPE_U16 : TYPE_FLOAT;
}

static Curve get_curve(const SgPicture *picture)
{
    BablModelFlag flags =
        babl_get_model_flags(gimp_drawable_get_format(sg_picture_get_base(picture)));

    if (flags & BABL_MODEL_FLAG_LINEAR)
        return CURVE_LINEAR;
    return flags & BABL_MODEL_FLAG_PERCEPTUAL ? CURVE_SRGB : CURVE_PROFILE;
}

static void convert(const SgPicture *picture, Type type, Curve curve)
{
#define WITH_EACH_CURVE(type)                                                                      \
    {GIMP_PRECISION_##type##_LINEAR, GIMP_PRECISION_##type##_NON_LINEAR,                           \
     GIMP_PRECISION_##type##_PERCEPTUAL}
    static const GimpPrecision precisions[][3] = {WITH_EACH_CURVE(U8), WITH_EACH_CURVE(U16),
                                                  WITH_EACH_CURVE(HALF), WITH_EACH_CURVE(FLOAT)};

    if (gimp_image_get_precision(picture->image) != precisions[type][curve])
        gimp_image_convert_precision(picture->image, precisions[type][curve]);
}

void sg_depth_raise(const SgPicture *picture)
{
    if (picture->depth > sg_samples_count_bits(sg_picture_get_base(picture)))
        convert(picture, type_of(picture->depth), get_curve(picture));
}

/* Linear light in few bits has bands in its shadows, so it gets a curve unless its tags forbid. */
static void lower(const SgPicture *picture, const SgFileFormat *format)
{
    gboolean is_bound = sg_picture_keeps_tags(picture, format) ||
                        sg_colors_get_code_points(&picture->facts, format).curve != 0;
    g_autoptr(GimpColorProfile) curved = is_bound ? NULL : sg_colors_curve_profile(picture->image);

    if (curved)
        gimp_image_convert_color_profile(picture->image, curved,
                                         GIMP_COLOR_RENDERING_INTENT_RELATIVE_COLORIMETRIC, FALSE);
    convert(picture, type_of(picture->depth), is_bound ? get_curve(picture) : CURVE_PROFILE);
}

void sg_depth_set(const SgPicture *picture, const SgFileFormat *format)
{
    if (picture->depth == 0)
        return;
    if (format->id == SG_FILE_EXR)
        convert(picture, picture->depth == 16 ? TYPE_HALF : TYPE_FLOAT, CURVE_LINEAR);
    else if (picture->depth < sg_samples_count_bits(sg_picture_get_base(picture)))
        lower(picture, format);
}
