/* Takes the pixels out of a DICOM file. GIMP's loader would cut them to 8 bits, and attach all that
 * the file says of the patient to the image. No text of the file leaves this module. */
#pragma once

#include "batch/formats/bytes/writer.h"

/* By its content, whose first bytes may pass for a TIFF's. */
gboolean sg_is_dicom(SgReader *reader);

/* Writes a page for each frame, with the values that the file's rescaling gives, which in CT are
 * Hounsfield units. They are whole numbers if those can hold them, and otherwise floats. */
void sg_dicom_write_tiff(SgReader *reader, SgWriter *writer);
