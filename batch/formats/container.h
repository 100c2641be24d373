/* What we do by ourselves with each format's bytes. GIMP's loaders report success on many a damaged
 * file and do not tell what they left out, and its exporters write only what they know. */
#pragma once

#include "batch/formats/facts.h"

typedef struct {
    SgReader *draft;          /* the denoised picture */
    SgReader *source;         /* the input if it has the same format, and otherwise NULL */
    SgCodePoints code_points; /* to tag the output with, unless they are 0 */
    SgMark mark;
} SgAssembly;

/* The denoised pixels, with the depth that the file has. */
typedef struct {
    /* Fills `samples` with whole rows of the first `channels` channels, in the machine's order. */
    void (*read)(int picture, int y, int rows, int channels, guint8 *samples, gpointer user_data);
    gpointer user_data;
} SgRows;

/* Errors stay in the readers and writers. All but `inspect` need files that have passed it. */
typedef struct {
    /* With `decodes`, also follows the compressed data, where GIMP would only warn of damage. */
    void (*inspect)(SgReader *reader, gboolean decodes, SgFileFacts *facts);
    /* Writes the draft's picture, the mark, and all of the source that is not its picture. */
    void (*assemble)(const SgAssembly *assembly, SgWriter *writer);
    /* Writes a file with the same samples that GIMP reads rightly. `keeps_numbers` leaves
     * premultiplied colors as they are. May be NULL. */
    void (*write_stand_in)(SgReader *source, gboolean keeps_numbers, SgWriter *writer);
    /* Writes the source with other pixels, as a draft. NULL where GIMP's exporter does that. */
    void (*rewrite)(SgReader *source, const SgRows *rows, SgWriter *writer);
} SgContainer;

extern const SgContainer sg_jpeg_container, sg_png_container, sg_tiff_container, sg_webp_container,
    sg_heif_container, sg_jxl_container, sg_exr_container, sg_xcf_container, sg_bmp_container,
    sg_pnm_container;

const SgContainer *sg_container_of(const SgFileFormat *format);

/* An `assemble` for drafts that lack only the mark. */
void sg_container_append_mark(const SgAssembly *assembly, SgWriter *writer);

/* Both fail on a file that cannot be read, is empty, truncated, damaged or too large, or that GIMP
 * is known to misread. */
void sg_inspect_reader(SgReader *reader, gboolean decodes, SgFileFacts *facts);
gboolean sg_inspect(const char *path, gboolean decodes, SgFileFacts *facts, GError **error);
