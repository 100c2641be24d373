#include "batch/work/item.h"

#include "batch/formats/container.h"

#define PIXELS_PER_BYTE 3 /* a JPEG's figure */
/* What any file costs in starting its loader and exporter, and what each of its pixels does. */
#define FILE_SECONDS 0.3
#define PIXEL_SECONDS 0.4e-6
/* Measured with JPEGs of 24 and 240 MP. */
#define COPIES_OF_PICTURE 6.5

/* What these formats' exporters hold besides. Measured with a photo of 4 MP, and for WebP and
 * JPEG XL without loss, which takes more. */
static int count_encoder_copies(const SgFileFormat *format)
{
    switch (format->id) {
    case SG_FILE_AVIF:
        return 17;
    case SG_FILE_JXL:
        return 13;
    case SG_FILE_HEIF:
    case SG_FILE_WEBP:
        return 10;
    default:
        return 0;
    }
}

SgItem *sg_item_new(const char *input)
{
    SgItem *item = g_new0(SgItem, 1);
    item->input = g_strdup(input);
    item->outcome = SG_OUTCOME_NOT_TRIED;
    item->notes = g_ptr_array_new_with_free_func(g_free);
    item->warnings = g_ptr_array_new_with_free_func(g_free);
    return item;
}

void sg_item_free(SgItem *item)
{
    g_free(item->input);
    g_free(item->output);
    g_strfreev(item->frames);
    g_clear_pointer(&item->frame_reports, g_variant_unref);
    g_free(item->reason);
    g_ptr_array_unref(item->notes);
    g_ptr_array_unref(item->warnings);
    g_free(item);
}

guint64 sg_item_guess_pixels(const SgItem *item)
{
    return PIXELS_PER_BYTE * item->input_bytes + 1;
}

double sg_item_guess_seconds(const SgItem *item)
{
    return FILE_SECONDS + PIXEL_SECONDS * (double)sg_item_guess_pixels(item);
}

gboolean sg_item_may_convert_pixels(const SgItem *item)
{
    const SgFileFormat *format = item->output_format;

    return item->frames || format != sg_file_format_of_extension(item->input) ||
           (format->id != SG_FILE_JPEG && format->id != SG_FILE_PNG);
}

guint64 sg_item_weigh(SgItem *item, int depth)
{
    SgFileFacts facts;

    if (item->pixels == 0) {
        gboolean is_known = sg_inspect(item->input, FALSE, &facts, NULL) && facts.width > 0;
        int bits = MAX(facts.is_loaded_as_srgb ? 32 : facts.bits, MAX(depth, 8));

        item->pixels = is_known ? facts.width * facts.height * MAX(facts.picture_count, 1)
                                : sg_item_guess_pixels(item);
        item->picture_bytes =
            item->pixels * (facts.alpha == SG_ALPHA_NONE ? 3 : 4) * ((bits + 7) / 8);
    }
    double copies = COPIES_OF_PICTURE + count_encoder_copies(item->output_format);
    return (guint64)(copies * (double)item->picture_bytes);
}

/* Messages of loaders and of the system can quote a file's name or content. */
static char *format_text(const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    return g_strchomp(g_strdelimit(g_utf8_make_valid(text, -1), "\n\r\033", ' '));
}

void sg_item_settle(SgItem *item, SgOutcome outcome, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_free(item->reason);
    item->reason = format_text(format, arguments);
    va_end(arguments);
    item->outcome = outcome;
    g_ptr_array_set_size(item->notes, 0);
}

void sg_item_note(SgItem *item, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_ptr_array_add(item->notes, format_text(format, arguments));
    va_end(arguments);
}
