/* Opening a batch's input in GIMP. */
#pragma once

#include "batch/formats/inspect.h"
#include "batch/formats/item.h"

#include <libgimp/gimp.h>

typedef struct {
    GimpImage *image; /* RGB or gray, without undo or selection */
    SgFileFacts facts;
    GPtrArray *layers; /* all of them, with groups and what is in groups */
} SgPicture;

/* Fails unless GIMP got the whole file. Adds a note to the item for each change. */
gboolean sg_picture_load(SgPicture *picture, SgItem *item, GError **error);

/* Deletes the image from GIMP. */
void sg_picture_clear(SgPicture *picture);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SgPicture, sg_picture_clear)
