/* Curves, primaries and range, from a batch's input to GIMP's exporters. */
#pragma once

#include "batch/picture/load.h"

/* Before loading. Fails on an HDR curve that the output could not name. */
gboolean sg_colors_check(const SgFileFacts *facts, const SgFileFormat *format, GError **error);

/* Those to tag the output with, or zeros. */
SgCodePoints sg_colors_get_code_points(const SgFileFacts *facts, const SgFileFormat *format);

/* Readies the image for the exporter. Adds to `losses` what the files will not show, and takes out
 * of the picture's facts what need not be found in the output. */
gboolean sg_colors_prepare(SgPicture *picture, const SgFileFormat *format, GPtrArray *losses,
                           GError **error);

/* The image's profile with sRGB's curve, if it has a linear one. Otherwise NULL. */
GimpColorProfile *sg_colors_curve_profile(GimpImage *image);

gboolean sg_colors_have_profile(GimpImage *image);
gboolean sg_colors_are_linear(GimpImage *image);
/* Whether its primaries are other than sRGB's. */
gboolean sg_colors_are_wide(const SgPicture *picture);
