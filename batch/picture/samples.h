/* Work on a layer's stored numbers, where GIMP's loaders and exporters need help. */
#pragma once

#include <libgimp/gimp.h>

int sg_samples_count_bits(GimpDrawable *layer);
gboolean sg_samples_are_floats(GimpDrawable *layer);

/* Between whole numbers as a file has them and as GIMP does. It is its own inverse. */
typedef struct {
    gboolean inverts; /* white is 0 */
    gboolean shifts;  /* they are signed */
} SgRecoding;

void sg_samples_recode(GimpDrawable *layer, SgRecoding recoding);
void sg_samples_unpremultiply(GimpDrawable *layer);

/* Takes the numbers of its linear light for sRGB's. */
void sg_samples_undo_curve(GimpDrawable *layer);

/* Below 0, libjxl mirrors sRGB's curve, where GIMP continues its straight part. */
void sg_samples_unmirror_curve(GimpDrawable *layer);

/* Takes the alpha channel off, and leaves the colors as they are. Returns a copy of the layer as it
 * was, which is in no image. */
GimpDrawable *sg_samples_split_alpha(GimpLayer *layer);

typedef struct SgSampleReader SgSampleReader;

/* `alpha` is what sg_samples_split_alpha() gave, or NULL. */
SgSampleReader *sg_sample_reader_new(GimpDrawable *layer, GimpDrawable *alpha, SgRecoding recoding);
void sg_sample_reader_free(SgSampleReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SgSampleReader, sg_sample_reader_free)

/* The first `channels` channels of whole rows, which must be asked for from the top down. */
void sg_sample_reader_read(SgSampleReader *reader, int y, int rows, int channels, guint8 *samples);

gboolean sg_samples_are_opaque(GimpDrawable *layer);

/* Whether a fully transparent pixel is other than black. */
gboolean sg_samples_hide_colors(GimpDrawable *layer);

/* The share of the pixels with a color that lies more than `margin` outside 0 to 1. */
double sg_samples_measure_excess(GimpDrawable *layer, float margin);

/* Whether the very last color sample is 0, as it is where a loader gave up. */
gboolean sg_samples_end_blank(GimpDrawable *layer);

/* The mean sRGB of each cell of a grid, as it shows on white. No cell may be under a pixel. */
void sg_samples_average(GimpDrawable *layer, int across, int down, double *means);
