#include "batch/formats/facts.h"

#include "base/i18n.h"
#include "base/layer.h"

#include <string.h>

static const struct {
    SgParts part;
    const char *loss;
} parts[] = {
    {SG_PART_OTHER_PICTURES, N_("It holds more pictures than the main one, which are not kept.")},
    {SG_PART_GAIN_MAP, N_("Its HDR gain map is not kept.")},
    {SG_PART_DEPTH_MAP, N_("Its depth map or mask is not kept.")},
    {SG_PART_CLIP, N_("Its motion clip is not kept.")},
    {SG_PART_TRAILER, N_("The data that follows its picture is not kept.")},
    {SG_PART_EXTRA_CHANNELS, N_("Its extra channels are not kept.")},
    {SG_PART_PALETTE, N_("Its palette became RGB.")},
    {SG_PART_CMYK, N_("CMYK became RGB.")},
    {SG_PART_SIGN, N_("Signed samples became unsigned.")},
    {SG_PART_FLOATS, N_("Floating-point samples became whole numbers.")},
    {SG_PART_PROFILE, N_("Its color profile is not kept.")},
    {SG_PART_LIGHT_LEVELS, N_("Its figures on HDR brightness are not kept.")},
    {SG_PART_EXIF, N_("Its Exif data is not kept.")},
    {SG_PART_MAKER_NOTES, N_("The camera maker's notes are not kept.")},
    {SG_PART_XMP, N_("Its XMP data is not kept.")},
    {SG_PART_IPTC, N_("Its IPTC data is not kept.")},
    {SG_PART_COMMENT, N_("Its comment is not kept.")},
    {SG_PART_OWN_METADATA, N_("Metadata that is particular to its format is not kept.")},
};

gboolean sg_facts_have_hdr_curve(const SgFileFacts *facts)
{
    return facts->code_points.curve == SG_CURVE_PQ || facts->code_points.curve == SG_CURVE_HLG;
}

gboolean sg_facts_are_as_marked(const SgFileFacts *facts)
{
    return facts->mark.own != 0 && facts->mark.own == facts->fingerprint;
}

/* A HEIF is cropped on loading, and an XCF's canvas is not its layer. */
static gboolean tells_exact_size(const SgFileFormat *format)
{
    return format && format->id != SG_FILE_AVIF && format->id != SG_FILE_HEIF &&
           format->id != SG_FILE_XCF;
}

static gboolean is_same_picture(const SgFileFacts *input, const SgFileFacts *output)
{
    if (tells_exact_size(input->format) &&
        output->width * output->height < input->width * input->height)
        return FALSE;
    if (sg_facts_have_hdr_curve(input) && input->code_points.curve != output->code_points.curve)
        return FALSE;
    return output->picture_count >= input->picture_count;
}

gboolean sg_facts_compare(const SgFileFacts *input, const SgFileFacts *output, GPtrArray *losses,
                          GError **error)
{
    guint kept = output->parts;

    if (!is_same_picture(input, output)) {
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_FAILED,
                            _("Its output came out with another size, curve or number of pages."));
        return FALSE;
    }
    if (input->format != output->format)
        kept &= ~SG_PART_OWN_METADATA;
    /* Where a format has no place for a comment, GIMP puts it there. */
    if (input->format != output->format && (kept & SG_PART_EXIF))
        kept |= SG_PART_COMMENT;

    if (!input->format)
        g_ptr_array_add(losses, g_strdup(_("Stillgrain does not know this format, and cannot tell "
                                           "whether GIMP read all of the file.")));
    if (output->bits < input->bits)
        g_ptr_array_add(losses, g_strdup_printf(_("The output has only %d bits of its %d."),
                                                output->bits, input->bits));
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (input->parts & ~kept & parts[i].part)
            g_ptr_array_add(losses, g_strdup(_(parts[i].loss)));
    }
    return TRUE;
}

void sg_facts_add_pixel_data(SgFileFacts *facts, SgReader *reader, SgExtent extent)
{
    guint32 length = (guint32)((facts->fingerprint >> 32) + extent.length);
    facts->fingerprint =
        (guint64)length << 32 | sg_reader_sum(reader, extent, (guint32)facts->fingerprint);
}

void sg_facts_add_trailer(SgFileFacts *facts, SgReader *reader, SgExtent extent)
{
    const char *const clip_starts[] = {"ftypmp4", "ftypiso", "ftypqt"};

    if (sg_reader_is_padding(reader, extent))
        return;
    for (gsize i = 0; i < G_N_ELEMENTS(clip_starts); i++) {
        if (sg_reader_find_text(reader, extent, clip_starts[i])) {
            facts->parts |= SG_PART_CLIP;
            return;
        }
    }
    facts->parts |= SG_PART_TRAILER;
}

void sg_facts_set_code_points(SgFileFacts *facts, SgCodePoints code_points)
{
    facts->code_points = code_points;
    if (code_points.primaries > SG_PRIMARIES_UNKNOWN)
        facts->parts |= SG_PART_PROFILE;
}

void sg_facts_set_primaries(SgFileFacts *facts, int code_point)
{
    static const SgChromaticity rec_2020[] = {{0.708, 0.292}, {0.170, 0.797}, {0.131, 0.046}};
    static const SgChromaticity p3[] = {{0.680, 0.320}, {0.265, 0.690}, {0.150, 0.060}};

    if (code_point == SG_PRIMARIES_2020 || code_point == SG_PRIMARIES_P3)
        memcpy(facts->primaries, code_point == SG_PRIMARIES_P3 ? p3 : rec_2020, sizeof p3);
}

gboolean sg_facts_set_size(SgFileFacts *facts, SgReader *reader, guint64 width, guint64 height)
{
    if (MAX(width, height) > SG_MAX_SIDE_PX || width * height > 1000000ULL * SG_MAX_MEGAPIXELS) {
        sg_reader_refuse(reader,
                         _("It has %.0f x %.0f pixels. Stillgrain takes at most %d a side, and %d "
                           "megapixels in all."),
                         (double)width, (double)height, SG_MAX_SIDE_PX, SG_MAX_MEGAPIXELS);
    } else if (width * height == 0) {
        sg_reader_refuse_as_damaged(reader);
    } else if (width * height > facts->width * facts->height) {
        facts->width = width;
        facts->height = height;
    }
    return !reader->error;
}

void sg_refuse_animation(SgReader *reader)
{
    sg_reader_refuse(reader, _("It is an animation. Export its frames as files first."));
}
