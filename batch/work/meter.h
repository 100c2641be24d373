/* One progress for a whole batch, however many files are under way. */
#pragma once

#include "batch/work/item.h"

typedef struct {
    guint count, finished_count;
    double cost, done_cost; /* see sg_item_guess_seconds() */
    gint64 start_us;        /* of the first file's work */
} SgMeter;

void sg_meter_add(SgMeter *meter, const SgItem *item);

/* Moves the item's `progress`, also backwards. */
void sg_meter_move(SgMeter *meter, SgItem *item, double progress);
void sg_meter_finish(SgMeter *meter, SgItem *item);

double sg_meter_get_fraction(const SgMeter *meter);

/* Counts the files, and tells the time left. */
char *sg_meter_to_text(const SgMeter *meter);
