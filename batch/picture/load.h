/* Opening a batch's file in GIMP, as the picture that it is. */
#pragma once

#include "batch/disk/claim.h"
#include "batch/formats/container.h"
#include "batch/picture/samples.h"

typedef struct {
    const char *path;
    int depth; /* that its output is to have; 0 for its own */
    SgFileFacts facts;
    GimpImage *image;  /* RGB or gray, without undo or selection */
    GPtrArray *layers; /* from the top, with groups and what is in groups */
    /* With SG_ALPHA_SPARE, for each layer what sg_samples_split_alpha() gave. */
    GPtrArray *spare_channels;
    GimpChannel *selection; /* holds an XCF's, if that is to be written again */
    char *converted_path;   /* what `path` becomes for DICOM: a TIFF in the claim's folder */
} SgPicture;

/* Reads the first three fields. Fails unless GIMP got the whole picture. `destination` is the
 * format that it will be written in, or NULL. The claim's folder takes a file meanwhile. */
gboolean sg_picture_load(SgPicture *picture, const SgFileFormat *destination, const SgClaim *claim,
                         GError **error);

/* Deletes the image from GIMP. */
void sg_picture_clear(SgPicture *picture);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SgPicture, sg_picture_clear)

/* The first page, or the lowest layer. */
GimpDrawable *sg_picture_get_base(const SgPicture *picture);

/* Whether it is written in that format as in any other. A file that we would rewrite is so too if
 * its depth changes, since its own tags describe its samples. */
gboolean sg_picture_is_converted(const SgPicture *picture, const SgFileFormat *destination);

/* Whether its metadata is copied as bytes. */
gboolean sg_picture_keeps_tags(const SgPicture *picture, const SgFileFormat *destination);

/* Whether we write it in that format ourselves, with SgContainer's `rewrite`. */
gboolean sg_picture_is_rewritten(const SgPicture *picture, const SgFileFormat *destination);
SgRecoding sg_picture_get_recoding(const SgPicture *picture);
