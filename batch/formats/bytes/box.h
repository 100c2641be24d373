/* The boxes that HEIF, AVIF and JPEG XL's container are made of (ISO 14496-12). */
#pragma once

#include "batch/formats/bytes/mark.h"

typedef struct {
    char type[5];
    SgExtent whole, data;
} SgBox;

/* Takes the next box off `rest`. FALSE if what is left is no box. One that is cut short is
 * refused. */
gboolean sg_box_take(SgReader *reader, SgExtent *rest, SgBox *box);

/* `types` has a space between them. */
gboolean sg_box_is(const SgBox *box, const char *types);

/* The data of the first such box in `boxes`, or an empty extent. */
SgExtent sg_box_find(SgReader *reader, SgExtent boxes, const char *type);

void sg_box_put_header(SgWriter *writer, const char *type, guint64 data_bytes);
/* With its length spelt out, also where the source's runs to the end of the file. */
void sg_box_copy(SgWriter *writer, SgReader *reader, const SgBox *box);

gboolean sg_box_read_mark(SgReader *reader, const SgBox *box, SgMark *mark);
void sg_box_put_mark(SgWriter *writer, SgMark mark);
