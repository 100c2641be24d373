/* The part of inspect.h that knows TIFF and BigTIFF. */
#pragma once

#include "batch/formats/inspect.h"
#include "batch/formats/reader.h"

void sg_inspect_tiff(SgReader *reader, SgFileFacts *facts);
