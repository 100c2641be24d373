#include "batch/output.h"

#include "base/i18n.h"
#include "batch/picture/colors.h"
#include "batch/picture/depth.h"
#include "batch/picture/export.h"
#include "batch/work/request.h"

gboolean sg_output_load_input(SgPicture *picture, SgItem *item, const SgClaim *claim,
                              GError **error)
{
    const SgFileFacts *facts = &picture->facts;

    if (!sg_inspect(picture->path, TRUE, &picture->facts, error))
        return FALSE;
    /* Whatever its name says. */
    if (item->is_in_place && facts->format)
        item->output_format = facts->format;

    const SgFileFormat *format = item->output_format;
    if (!sg_export_check_format(facts, format, error) || !sg_colors_check(facts, format, error) ||
        !sg_check_depth(format, picture->depth, error) ||
        !sg_picture_load(picture, format, claim, error) ||
        !sg_export_check_picture(picture, format, error))
        return FALSE;
    sg_depth_raise(picture);
    return TRUE;
}

typedef struct {
    const SgPicture *picture;
    int number; /* of the picture that `reader` is for */
    SgSampleReader *reader;
} Reading;

static void read_rows(int number, int y, int rows, int channels, guint8 *samples,
                      gpointer user_data)
{
    Reading *reading = user_data;
    const SgPicture *picture = reading->picture;
    guint index = picture->layers->len - 1 - number;

    if (!reading->reader || number != reading->number) {
        g_clear_pointer(&reading->reader, sg_sample_reader_free);
        reading->number = number;
        reading->reader = sg_sample_reader_new(
            picture->layers->pdata[index],
            picture->spare_channels ? picture->spare_channels->pdata[index] : NULL,
            sg_picture_get_recoding(picture));
    }
    sg_sample_reader_read(reading->reader, y, rows, channels, samples);
}

static gboolean rewrite(const SgPicture *picture, const char *path, GError **error)
{
    Reading reading = {picture, 0, NULL};
    g_auto(SgReader) source;
    g_auto(SgWriter) writer;

    sg_reader_open(&source, picture->path);
    sg_writer_create(&writer, path);
    sg_container_of(picture->facts.format)
        ->rewrite(&source, &(SgRows){read_rows, &reading}, &writer);
    g_clear_pointer(&reading.reader, sg_sample_reader_free);
    return sg_reader_check(&source, error) && sg_writer_finish(&writer, error);
}

static gboolean inspect_own(const char *path, SgFileFacts *facts, GError **error)
{
    if (!sg_inspect(path, FALSE, facts, error)) {
        g_prefix_error_literal(error, _("GIMP wrote a bad output. "));
        return FALSE;
    }
    if (!facts->format)
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_FAILED, _("GIMP wrote a bad output. "));
    return facts->format != NULL;
}

static gboolean assemble(const SgPicture *picture, const SgFileFormat *format,
                         const char *draft_path, const char *path, GError **error)
{
    SgFileFacts drafted;
    if (!inspect_own(draft_path, &drafted, error))
        return FALSE;

    g_auto(SgReader) source, draft;
    g_auto(SgWriter) writer;
    SgAssembly assembly = {&draft,
                           sg_picture_is_converted(picture, format) ? NULL : &source,
                           sg_colors_get_code_points(&picture->facts, format),
                           {picture->facts.fingerprint, drafted.fingerprint}};

    sg_reader_open(&source, picture->path);
    sg_reader_open(&draft, draft_path);
    sg_writer_create(&writer, path);
    sg_container_of(format)->assemble(&assembly, &writer);
    return sg_reader_check(&source, error) && sg_reader_check(&draft, error) &&
           sg_writer_finish(&writer, error);
}

static gboolean compare(const SgPicture *picture, SgItem *item, const char *path, GPtrArray *losses,
                        GError **error)
{
    SgFileFacts written;

    if (!inspect_own(path, &written, error))
        return FALSE;
    if (picture->depth != 0 && written.bits != picture->depth) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED,
                    _("Its output came out with %d bits, and not with %d."), written.bits,
                    picture->depth);
        return FALSE;
    }
    /* What it has of this kind is GIMP's, even if its format is the input's. */
    if (sg_picture_is_converted(picture, written.format))
        written.parts &= ~SG_PART_OWN_METADATA;
    if (!sg_facts_compare(&picture->facts, &written, losses, error))
        return FALSE;
    if (written.alpha == SG_ALPHA_NONE && !sg_samples_are_opaque(sg_picture_get_base(picture)))
        g_ptr_array_add(losses, g_strdup_printf(_("%s holds no transparency, so it became white."),
                                                written.format->label));
    /* GIMP lets libwebp change them, even in a lossless file. */
    if (written.format->id == SG_FILE_WEBP && !picture->facts.is_lossy &&
        sg_samples_hide_colors(sg_picture_get_base(picture)))
        g_ptr_array_add(losses,
                        g_strdup(_("The colors under its fully transparent pixels are not kept.")));
    if (picture->facts.is_dicom)
        g_ptr_array_add(losses, g_strdup(_("Of DICOM, only the pixels' values are kept.")));
    if (picture->facts.parts & written.parts & SG_PART_OTHER_PICTURES)
        sg_item_note(item,
                     _("The other pictures in the file are kept as they are, and not denoised."));
    return TRUE;
}

static gboolean write_file(SgPicture *picture, SgItem *item, int quality, const SgClaim *claim,
                           const char *path, GPtrArray *losses, GError **error)
{
    const SgFileFormat *format = item->output_format;
    g_autofree char *draft = sg_claim_name_draft(claim, format->extensions[0]);
    gboolean is_drafted = sg_picture_is_rewritten(picture, format)
                              ? rewrite(picture, draft, error)
                              : sg_colors_prepare(picture, format, losses, error) &&
                                    sg_export(picture, format, quality, draft, error);

    return is_drafted && assemble(picture, format, draft, path, error) &&
           compare(picture, item, path, losses, error);
}

static gboolean refuse_in_place(GPtrArray *losses, GError **error)
{
    g_ptr_array_add(losses, NULL);
    g_autofree char *list = g_strjoinv(" ", (char **)losses->pdata);
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                _("In place it would lose something, so it is left as it is. Write it to another "
                  "file. A copy would have this note: %s"),
                list);
    return FALSE;
}

gboolean sg_output_write(SgPicture *picture, SgItem *item, int quality, const SgClaim *claim,
                         GError **error)
{
    g_autofree char *path = sg_claim_name_draft(claim, item->output_format->extensions[0]);
    g_autoptr(GPtrArray) losses = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) failure = NULL;

    /* Exporters do not check their last write, and never name a full disk as the cause. */
    if (!write_file(picture, item, quality, claim, path, losses, &failure)) {
        if (sg_claim_check_space(claim, error))
            g_propagate_error(error, g_steal_pointer(&failure));
        return FALSE;
    }
    if (item->is_in_place && losses->len > 0)
        return refuse_in_place(losses, error);
    for (guint i = 0; i < losses->len; i++)
        sg_item_note(item, "%s", (char *)losses->pdata[i]);
    return sg_claim_publish(claim, path, error);
}

gboolean sg_output_publish_tiff(const char *draft_path, guint64 source, const SgClaim *claim,
                                GError **error)
{
    const SgFileFormat *tiff = sg_file_format_named("tiff");
    const SgPicture picture = {draft_path, .facts.fingerprint = source};
    g_autofree char *path = sg_claim_name_draft(claim, tiff->extensions[0]);

    return assemble(&picture, tiff, draft_path, path, error) &&
           sg_claim_publish(claim, path, error);
}
