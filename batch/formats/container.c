#include "batch/formats/container.h"

#include "base/i18n.h"
#include "batch/formats/bytes/dicom.h"

const SgContainer *sg_container_of(const SgFileFormat *format)
{
    static const SgContainer *const containers[] = {
        [SG_FILE_JPEG] = &sg_jpeg_container, [SG_FILE_PNG] = &sg_png_container,
        [SG_FILE_TIFF] = &sg_tiff_container, [SG_FILE_WEBP] = &sg_webp_container,
        [SG_FILE_AVIF] = &sg_heif_container, [SG_FILE_HEIF] = &sg_heif_container,
        [SG_FILE_JXL] = &sg_jxl_container,   [SG_FILE_EXR] = &sg_exr_container,
        [SG_FILE_XCF] = &sg_xcf_container,   [SG_FILE_BMP] = &sg_bmp_container,
        [SG_FILE_PNM] = &sg_pnm_container,
    };
    return containers[format->id];
}

void sg_container_append_mark(const SgAssembly *assembly, SgWriter *writer)
{
    sg_writer_copy(writer, assembly->draft, (SgExtent){0, assembly->draft->size});
    sg_mark_write(writer, assembly->mark);
}

void sg_inspect_reader(SgReader *reader, gboolean decodes, SgFileFacts *facts)
{
    *facts = (SgFileFacts){.format = sg_file_format_of_content(reader),
                           .is_dicom = sg_is_dicom(reader),
                           .picture_count = 1};
    if (reader->size == 0)
        sg_reader_refuse(reader, _("The file is empty."));
    else if (facts->format)
        sg_container_of(facts->format)->inspect(reader, decodes, facts);
    else
        sg_facts_add_pixel_data(facts, reader, (SgExtent){0, reader->size});
}

gboolean sg_inspect(const char *path, gboolean decodes, SgFileFacts *facts, GError **error)
{
    g_auto(SgReader) reader;

    sg_reader_open(&reader, path);
    sg_inspect_reader(&reader, decodes, facts);
    return sg_reader_check(&reader, error);
}
