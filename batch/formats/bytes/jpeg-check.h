/* Follows a JPEG's Huffman codes from block to block (ITU-T T.81, annexes F and G), without making
 * pixels. libjpeg only warns of damage there, and a plug-in does not hear another's warnings. */
#pragma once

#include "batch/formats/bytes/reader.h"

/* Refuses the file unless each scan holds exactly its blocks. `tables` is a second JPEG that holds
 * only tables, as in a TIFF, or is empty. */
void sg_jpeg_check(SgReader *reader, SgExtent tables, SgExtent jpeg);
