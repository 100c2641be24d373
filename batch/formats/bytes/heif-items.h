/* The items of a HEIF or an AVIF (ISO 23008-12): its pictures, their tiles, and metadata. */
#pragma once

#include "batch/formats/bytes/box.h"

/* A number in the file. */
typedef struct {
    guint64 at, value;
    int bytes;
} SgHeifField;

typedef enum {
    SG_HEIF_ALONE,
    SG_HEIF_TILE, /* or whatever else another picture is derived from */
    SG_HEIF_THUMBNAIL,
    SG_HEIF_AUXILIARY,
    SG_HEIF_DESCRIPTION,
} SgHeifRole;

typedef struct {
    guint32 id;
    SgBox info; /* with the item's type, and what follows its name */
    SgHeifRole role;
    guint32 owner; /* the item that it has that role for */
    gboolean is_premultiplied;
    GArray *properties; /* of SgBox */
    GArray *extents;    /* of SgExtent */
    /* Of its first extent. They have no bytes unless they count from the file's start. */
    SgHeifField base, offset, length;
} SgHeifItem;

typedef struct {
    GPtrArray *items;
    GHashTable *by_id;
    const SgHeifItem *primary; /* NULL only if the file is refused */
    SgExtent properties;       /* the boxes that the items share */
} SgHeif;

void sg_heif_read(SgHeif *heif, SgReader *reader);
void sg_heif_clear(SgHeif *heif);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SgHeif, sg_heif_clear)
