#include "plugin/pixels.h"

#include "engine/error.h"

static gboolean find_sample_type(const Babl *format, SgSampleType *type)
{
    static const char *const names[] = {
        [SG_SAMPLE_U8] = "u8",     [SG_SAMPLE_U16] = "u16",     [SG_SAMPLE_U32] = "u32",
        [SG_SAMPLE_HALF] = "half", [SG_SAMPLE_FLOAT] = "float", [SG_SAMPLE_DOUBLE] = "double",
    };

    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        if (babl_format_get_type(format, 0) == babl_type(names[i])) {
            *type = (SgSampleType)i;
            return TRUE;
        }
    }
    return FALSE;
}

/* A "non-linear" format follows its colour profile's curve, and that may be a straight line. */
static gboolean is_linear(const Babl *format)
{
    BablModelFlag flags = babl_get_model_flags(format);
    const Babl *curve = NULL;

    babl_space_get(babl_format_get_space(format), NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
                   &curve, NULL, NULL);
    return (flags & BABL_MODEL_FLAG_LINEAR) ||
           ((flags & BABL_MODEL_FLAG_NONLINEAR) && curve == babl_trc("linear"));
}

static gboolean describe_format(const Babl *format, SgFormat *description, GError **error)
{
    BablModelFlag flags = babl_get_model_flags(format);

    if (!(flags & (BABL_MODEL_FLAG_RGB | BABL_MODEL_FLAG_GRAY)) ||
        (flags & BABL_MODEL_FLAG_ASSOCIATED) || !find_sample_type(format, &description->type)) {
        g_set_error(error, SG_ERROR, SG_ERROR_LAYER,
                    "Pixels in the format \"%s\" cannot be denoised. Convert the image with "
                    "Image > Mode > RGB first.",
                    babl_get_name(format));
        return FALSE;
    }
    description->colors = (flags & BABL_MODEL_FLAG_RGB) ? 3 : 1;
    description->has_alpha = babl_format_has_alpha(format) != 0;
    description->is_linear = is_linear(format);
    return TRUE;
}

static void read_pixels(SgRect rect, void *pixels, gsize stride_bytes, gpointer buffer)
{
    gegl_buffer_get(buffer, GEGL_RECTANGLE(rect.x, rect.y, rect.width, rect.height), 1.0, NULL,
                    pixels, (int)stride_bytes, GEGL_ABYSS_NONE);
}

gboolean sg_pixels_as_layer(GeglBuffer *buffer, SgLayer *layer, GError **error)
{
    *layer = (SgLayer){
        .width = gegl_buffer_get_width(buffer),
        .height = gegl_buffer_get_height(buffer),
        .read = read_pixels,
        .user_data = buffer,
    };
    return describe_format(gegl_buffer_get_format(buffer), &layer->format, error);
}

void sg_pixels_write(SgRect rect, const void *pixels, gsize stride_bytes, gpointer buffer)
{
    gegl_buffer_set(buffer, GEGL_RECTANGLE(rect.x, rect.y, rect.width, rect.height), 0, NULL,
                    pixels, (int)stride_bytes);
}
