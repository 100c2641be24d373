/* How many jobs a batch gets, and how much they may take on at once. */
#pragma once

#include "base/machine.h"

typedef struct {
    guint file_count, device_count;
    double seconds;                               /* of all files, on one core */
    guint64 usual_file_bytes, largest_file_bytes; /* of memory, as sg_item_weigh() gives them */
} SgDemand;

/* `asked` is the value of --jobs, and 0 chooses. The answer is at least 1. */
guint sg_sizing_count_jobs(SgMachine machine, SgDemand demand, guint asked);

/* For each job's CPU back end. */
int sg_sizing_count_threads(SgMachine machine, guint job_count);

/* The jobs that a card has room for, and at least 1. */
guint sg_sizing_count_seats(guint64 card_bytes);

/* Whether the memory holds that many jobs while their files need `file_bytes` in all. */
gboolean sg_sizing_fits(SgMachine machine, guint job_count, guint64 file_bytes);
