#include "gimp/selection.h"

/* The least that survives in 8 bits, and in every other precision. */
#define FAINTEST_IN_8_BITS (1.0F / 255)
#define FAINTEST (1.0F / 16384)

struct SgSelectionLoan {
    GeglBuffer *mask;
    GeglBuffer *parts[2]; /* what `mask` held within their extents */
};

static SgSelectionLoan *borrow(GimpImage *image)
{
    SgSelectionLoan *loan = g_new0(SgSelectionLoan, 1);

    loan->mask = gimp_drawable_get_buffer(GIMP_DRAWABLE(gimp_image_get_selection(image)));
    return loan;
}

/* Writes zeros if `from` is NULL. Plain writes are what libgimp's buffers pass on to GIMP. */
static void copy_rows(GeglBuffer *from, GeglBuffer *to, const GeglRectangle *rect)
{
    const Babl *format = gegl_buffer_get_format(to);
    g_autofree guint8 *row = g_malloc0_n(rect->width, babl_format_get_bytes_per_pixel(format));

    for (int y = rect->y; y < rect->y + rect->height; y++) {
        const GeglRectangle line = {rect->x, y, rect->width, 1};

        if (from)
            gegl_buffer_get(from, &line, 1, format, row, GEGL_AUTO_ROWSTRIDE, GEGL_ABYSS_NONE);
        gegl_buffer_set(to, &line, 0, format, row, GEGL_AUTO_ROWSTRIDE);
    }
}

static GeglBuffer *copy_part(GeglBuffer *mask, const GeglRectangle *rect)
{
    GeglBuffer *part = gegl_buffer_new(rect, gegl_buffer_get_format(mask));

    copy_rows(mask, part, rect);
    return part;
}

void sg_selection_return(SgSelectionLoan *loan)
{
    for (gsize i = 0; i < G_N_ELEMENTS(loan->parts) && loan->parts[i]; i++) {
        copy_rows(loan->parts[i], loan->mask, gegl_buffer_get_extent(loan->parts[i]));
        g_object_unref(loan->parts[i]);
    }
    gegl_buffer_flush(loan->mask);
    g_object_unref(loan->mask);
    g_free(loan);
}

SgSelectionLoan *sg_selection_lift(GimpImage *image)
{
    SgSelectionLoan *loan = borrow(image);
    gboolean has_any = FALSE;
    int left = 0, top = 0, right = 0, bottom = 0;

    gimp_selection_bounds(image, &has_any, &left, &top, &right, &bottom);
    if (has_any) {
        loan->parts[0] =
            copy_part(loan->mask, GEGL_RECTANGLE(left, top, right - left, bottom - top));
        copy_rows(NULL, loan->mask, gegl_buffer_get_extent(loan->parts[0]));
        gegl_buffer_flush(loan->mask);
    }
    return loan;
}

SgSelectionLoan *sg_selection_span(GimpDrawable *drawable)
{
    SgSelectionLoan *loan = borrow(gimp_item_get_image(GIMP_ITEM(drawable)));
    const Babl *format = babl_format("Y float");
    const gboolean has_8_bits =
        babl_format_get_bytes_per_pixel(gegl_buffer_get_format(loan->mask)) == 1;
    GeglRectangle all = {.width = gimp_drawable_get_width(drawable),
                         .height = gimp_drawable_get_height(drawable)};

    gimp_drawable_get_offsets(drawable, &all.x, &all.y);
    gegl_rectangle_intersect(&all, &all, gegl_buffer_get_extent(loan->mask));
    const GeglRectangle corners[] = {{all.x, all.y, 1, 1},
                                     {all.x + all.width - 1, all.y + all.height - 1, 1, 1}};

    for (gsize i = 0; i < G_N_ELEMENTS(corners); i++)
        loan->parts[i] = copy_part(loan->mask, &corners[i]);
    for (gsize i = 0; i < G_N_ELEMENTS(corners); i++) {
        float share = 0;

        gegl_buffer_get(loan->mask, &corners[i], 1, format, &share, 0, GEGL_ABYSS_NONE);
        share = MAX(share, has_8_bits ? FAINTEST_IN_8_BITS : FAINTEST);
        gegl_buffer_set(loan->mask, &corners[i], 0, format, &share, 0);
    }
    gegl_buffer_flush(loan->mask);
    return loan;
}
