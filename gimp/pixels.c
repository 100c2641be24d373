#include "gimp/pixels.h"

#include "base/allocate.h"
#include "base/error.h"
#include "base/i18n.h"

/* 24 MP of 8-bit RGB, which takes about as long to fetch as CUDA takes to start. */
#define READ_AHEAD_BYTES ((gsize)72 << 20)
/* For the halo around a selection. A read that reaches further goes to GIMP. */
#define READ_AHEAD_MARGIN_PX 256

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

gboolean sg_pixels_describe(const Babl *format, SgFormat *description, GError **error)
{
    BablModelFlag flags = babl_get_model_flags(format);

    if (!(flags & (BABL_MODEL_FLAG_RGB | BABL_MODEL_FLAG_GRAY)) ||
        (flags & BABL_MODEL_FLAG_ASSOCIATED) || !find_sample_type(format, &description->type)) {
        g_set_error(error, SG_ERROR, SG_ERROR_LAYER,
                    _("Pixels in the format \"%s\" cannot be denoised. Convert the image with "
                      "Image > Mode > RGB first."),
                    babl_get_name(format));
        return FALSE;
    }
    description->colors = (flags & BABL_MODEL_FLAG_RGB) ? 3 : 1;
    description->has_alpha = babl_format_has_alpha(format) != 0;
    description->is_linear = is_linear(format);
    return TRUE;
}

static void fetch(GeglBuffer *buffer, SgRect rect, void *pixels, gsize stride_bytes)
{
    gegl_buffer_get(buffer, GEGL_RECTANGLE(rect.x, rect.y, rect.width, rect.height), 1.0, NULL,
                    pixels, (int)stride_bytes, GEGL_ABYSS_NONE);
}

static void read_pixels(SgRect rect, void *pixels, gsize stride_bytes, gpointer user_data)
{
    const SgSource *source = user_data;
    SgRect known = sg_rect_intersect(rect, source->held);
    int rows = known.y == rect.y && known.width == rect.width ? known.height : 0;

    sg_raster_copy((SgRaster){rect, pixels, stride_bytes},
                   (SgRaster){source->held, source->held_pixels, 0},
                   sg_pixel_bytes(source->layer.format));
    if (rows < rect.height)
        fetch(source->buffer, (SgRect){rect.x, rect.y + rows, rect.width, rect.height - rows},
              (guint8 *)pixels + rows * stride_bytes, stride_bytes);
}

gboolean sg_source_open(SgSource *source, GeglBuffer *buffer, GError **error)
{
    *source = (SgSource){
        .layer = {.width = gegl_buffer_get_width(buffer),
                  .height = gegl_buffer_get_height(buffer),
                  .read = read_pixels,
                  .user_data = source},
        .buffer = buffer,
    };
    return sg_pixels_describe(gegl_buffer_get_format(buffer), &source->layer.format, error);
}

void sg_source_clear(SgSource *source)
{
    g_clear_object(&source->buffer);
    g_clear_pointer(&source->held_pixels, g_free);
}

void sg_source_read_ahead(SgSource *source, SgRect rect)
{
    SgRect bounds = {0, 0, source->layer.width, source->layer.height};
    SgRect held = sg_rect_intersect(sg_rect_grow(rect, READ_AHEAD_MARGIN_PX), bounds);
    gsize stride_bytes = held.width * sg_pixel_bytes(source->layer.format);

    g_return_if_fail(stride_bytes > 0);
    held.height = (int)MIN((gsize)held.height, READ_AHEAD_BYTES / stride_bytes);
    source->held_pixels = g_try_malloc_n(held.height, stride_bytes);
    if (source->held_pixels) {
        sg_ask_for_huge_pages(source->held_pixels, held.height * stride_bytes);
        fetch(source->buffer, held, source->held_pixels, stride_bytes);
        source->held = held;
    }
}

void sg_pixels_write(SgRect rect, const void *pixels, gsize stride_bytes, gpointer buffer)
{
    gegl_buffer_set(buffer, GEGL_RECTANGLE(rect.x, rect.y, rect.width, rect.height), 0, NULL,
                    pixels, (int)stride_bytes);
}
