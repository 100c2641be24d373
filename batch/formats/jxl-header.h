/* The headers at the start of a JPEG XL codestream (ISO 18181-1, annex A). */
#pragma once

#include "batch/formats/facts.h"

#define SG_JXL_HEADER_BYTES 4096 /* enough for all but dozens of named channels */

/* `head` is the codestream's start, and `reader` takes the errors. Returns the orientation, which
 * GIMP's loader applies. */
int sg_jxl_inspect_header(GBytes *head, SgReader *reader, SgFileFacts *facts);
