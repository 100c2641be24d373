/* The part of inspect.h that knows TIFF and BigTIFF. */
#pragma once

#include "plugin/batch/inspect.h"
#include "plugin/batch/reader.h"

void sg_inspect_tiff(SgReader *reader, SgFileFacts *facts);
