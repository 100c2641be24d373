/* For libFuzzer: any bytes as a batch's input, through all that reads or carries a file. The file
 * is its own draft. */
#include "batch/formats/bytes/dicom.h"
#include "batch/formats/container.h"

#include <string.h>

#define MAX_REWRITTEN_PIXELS 100000

static void open_writer(SgWriter *writer)
{
    *writer = (SgWriter){.stream = g_memory_output_stream_new_resizable()};
}

static void inspect_written(SgWriter *writer)
{
    if (!sg_writer_finish(writer, NULL))
        return;
    g_autoptr(GBytes) bytes =
        g_memory_output_stream_steal_as_bytes(G_MEMORY_OUTPUT_STREAM(writer->stream));
    g_auto(SgReader) reader;
    SgFileFacts facts;

    sg_reader_open_bytes(&reader, bytes);
    sg_inspect_reader(&reader, FALSE, &facts);
}

/* A row has a byte for each channel at least. */
static void read_rows(int picture, int y, int rows, int channels, guint8 *samples,
                      G_GNUC_UNUSED gpointer user_data)
{
    memset(samples, picture + y, (gsize)rows * channels);
}

static void write_all(GBytes *bytes, const SgFileFacts *facts)
{
    const SgContainer *container = sg_container_of(facts->format);
    guint64 pixels = facts->width * facts->height * facts->picture_count;

    for (int step = 0; step < 4; step++) {
        g_auto(SgReader) source, draft;
        g_auto(SgWriter) writer;

        sg_reader_open_bytes(&source, bytes);
        sg_reader_open_bytes(&draft, bytes);
        open_writer(&writer);
        if (step == 0)
            container->assemble(&(SgAssembly){&draft, &source, {0}, {1, 2}}, &writer);
        else if (step == 1)
            container->assemble(
                &(SgAssembly){&draft, NULL, {SG_PRIMARIES_2020, SG_CURVE_PQ}, {1, 2}}, &writer);
        else if (step == 2 && facts->needs_stand_in)
            container->write_stand_in(&source, TRUE, &writer);
        else if (step == 3 && container->rewrite && pixels <= MAX_REWRITTEN_PIXELS)
            container->rewrite(&source, &(SgRows){read_rows, NULL}, &writer);
        inspect_written(&writer);
    }
}

static void convert_dicom(SgReader *reader)
{
    g_auto(SgWriter) writer;

    open_writer(&writer);
    sg_dicom_write_tiff(reader, &writer);
    inspect_written(&writer);
}

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(data, size);

    /* An earlier output is inspected without decoding, which also gets past checksums here. */
    for (gboolean decodes = FALSE; decodes <= TRUE; decodes++) {
        g_auto(SgReader) reader;
        SgFileFacts facts;

        sg_reader_open_bytes(&reader, bytes);
        sg_inspect_reader(&reader, decodes, &facts);
        if (facts.is_dicom)
            convert_dicom(&reader);
        if (reader.error || !facts.format)
            break;
        if (!decodes)
            write_all(bytes, &facts);
    }
    return 0;
}
