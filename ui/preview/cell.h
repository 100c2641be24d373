/* A cell of the preview holds either the layer's own pixels or what a method changed, at full size
 * or halved `level` times. */
#pragma once

#include "base/cache.h"
#include "engine/engine.h"

/* What is previewed. Its readers are called on the owner's thread only. */
typedef struct {
    const SgLayer *layer;
    const SgLayer *selection; /* one float for each pixel of the layer; NULL if all is selected */
    SgRect bounds;            /* of what is selected */
    const SgMerged *merged;   /* NULL, or the stack that the layer is the reference of */
} SgSubject;

/* Stands for all that decides a method's changes. */
typedef GQuark SgRecipe;
#define SG_RECIPE_ORIGINAL 0

typedef struct {
    SgCellKey key;
    int width, height; /* at its level, and smaller at the layer's right and bottom */
    SgFormat format;   /* the layer's at level 0, and with floats beyond */
    void *data;        /* pixels, or changes to them; rows without padding */
    float *selection;  /* of an original, if the subject has one */
    gsize bytes;
} SgCell;

/* In the layer's pixels. */
SgRect sg_cell_rect(const SgLayer *layer, int column, int row);

SgCell *sg_cell_read_original(const SgSubject *subject, int level, int column, int row);

/* At level 0, with room for the changes. */
SgCell *sg_cell_new_changes(const SgLayer *layer, SgRecipe recipe, int column, int row);

/* Changes add up, so their means take the original's means to the result's. */
SgCell *sg_cell_shrink_changes(const SgCell *changes, int level);

/* Fills `result`, which has the original's size and format. The selection is not applied. */
void sg_cell_apply(const SgCell *original, const SgCell *changes, double grain, void *result);

void sg_cell_free(SgCell *cell);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SgCell, sg_cell_free)
