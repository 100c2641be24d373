#include "batch/slices.h"

#include "base/allocate.h"
#include "base/error.h"
#include "base/i18n.h"
#include "batch/formats/bytes/plain-tiff.h"
#include "batch/formats/bytes/tiff-directory.h"
#include "batch/output.h"
#include "batch/work/existing.h"
#include "gimp/pixels.h"
#include "stages/pixel-math.h"

gboolean sg_slices_load_sinograms(SgPicture *picture, const SgItem *item, const SgClaim *claim,
                                  GError **error)
{
    if (!sg_inspect(item->input, TRUE, &picture->facts, error) ||
        !sg_picture_load(picture, sg_file_format_named("tiff"), claim, error))
        return FALSE;
    for (guint i = picture->layers->len; i-- > 0;) {
        if (gimp_item_is_group(picture->layers->pdata[i]))
            g_ptr_array_remove_index(picture->layers, i);
    }
    return TRUE;
}

/* GIMP holds signed samples half of their range higher. */
static void read_signed(SgRect rect, void *pixels, gsize stride_bytes, gpointer data)
{
    const SgLayer *layer = data;
    const SgFormat format = layer->format;
    const gsize pixel_bytes = sg_pixel_bytes(format);
    const double range = ldexp(1, 8 * (int)sg_sample_bytes(format.type));
    const float zero = (float)(range / 2) * (float)(1 / (range - 1));
    g_autofree guint8 *stored = g_malloc_n(sg_rect_area(rect), pixel_bytes);

    layer->read(rect, stored, rect.width * pixel_bytes, layer->user_data);
    for (gsize i = 0; i < sg_rect_area(rect); i++)
        ((float *)((guint8 *)pixels + i / rect.width * stride_bytes))[i % rect.width] =
            sg_load_sample(stored + i * pixel_bytes, format.type, 0) - zero;
}

typedef struct {
    guint number, count;
} Page;

static gboolean show_progress(double fraction, gpointer data)
{
    const Page *page = data;

    gimp_progress_update((page->number + fraction) / page->count);
    return TRUE;
}

static gboolean add_slice(SgLane *lane, SgItem *item, const SgPicture *sinograms, Page page,
                          SgPlainTiff *tiff, GError **error)
{
    GimpDrawable *drawable = sinograms->layers->pdata[page.count - 1 - page.number];
    g_auto(SgSource) source;
    SgSliceFacts facts;

    if (!sg_source_open(&source, gimp_drawable_get_buffer(drawable), error) ||
        !sg_sinogram_check(&source.layer, sg_lane_get_settings(lane), error))
        return FALSE;

    const int side = source.layer.width;
    const gsize bytes = sizeof(float) * side * side;
    const SgLayer unshifted = {
        side, source.layer.height, {SG_SAMPLE_FLOAT, .colors = 1}, read_signed, &source.layer};
    g_autofree float *slice = sg_allocate(bytes, error);
    const SgSliceJob job = {sg_lane_get_settings(lane),
                            sg_picture_get_recoding(sinograms).shifts ? &unshifted : &source.layer,
                            slice, show_progress, .user_data = &page};

    if (!slice || !sg_lane_reconstruct(lane, item, &job, &facts, error))
        return FALSE;
    if (page.number == page.count / 2)
        item->center = facts.center;
    sg_plain_tiff_add_page(tiff, (SgPlainPage){side, side, 32, .sample_format = SG_TIFF_FLOAT});
    sg_writer_put(tiff->writer, slice, bytes);
    return TRUE;
}

/* Page by page, so that a volume never lies in memory. */
static gboolean write_tiff(SgLane *lane, SgItem *item, const SgPicture *sinograms, const char *path,
                           GError **error)
{
    const guint count = sinograms->layers->len;
    g_auto(SgWriter) writer;
    guint64 bytes = 0;

    for (guint i = 0; i < count; i++) {
        const guint64 side = gimp_drawable_get_width(sinograms->layers->pdata[i]);
        bytes += side * side * sizeof(float);
    }
    sg_writer_create(&writer, path);

    SgPlainTiff tiff = sg_plain_tiff_begin(&writer, bytes);
    gimp_progress_init(_("Reconstructing the slice"));
    for (guint i = 0; i < count && !writer.error; i++) {
        if (add_slice(lane, item, sinograms, (Page){i, count}, &tiff, error))
            continue;
        if (count > 1)
            g_prefix_error(error, _("Page %u: "), i + 1);
        return FALSE;
    }
    return sg_writer_finish(&writer, error);
}

gboolean sg_slices_write(SgLane *lane, SgItem *item, SgPicture *sinograms, const SgClaim *claim,
                         GError **error)
{
    g_autofree char *draft = sg_claim_name_draft(claim, ".tif");
    const guint64 source = sg_existing_mark_sinogram(sinograms->facts.fingerprint);
    g_auto(SgPicture) slices = {.path = draft};

    if (!write_tiff(lane, item, sinograms, draft, error))
        return FALSE;
    sg_picture_clear(sinograms);
    if (item->output_format->id == SG_FILE_TIFF)
        return sg_output_publish_tiff(draft, source, claim, error);
    if (!sg_output_load_input(&slices, item, claim, error))
        return FALSE;

    /* Or GIMP would take the numbers for sRGB's, and convert them. */
    g_autoptr(GimpColorProfile) linear = gimp_color_profile_new_d65_gray_linear();
    gimp_image_set_color_profile(slices.image, linear);
    slices.facts.fingerprint = source;
    return sg_output_write(&slices, item, 0, claim, error);
}
