#include "command/sizing.h"

/* GIMP, Script-Fu, and the plug-in with its tiles or a card's driver. On the CPU, a job with a tiny
 * picture was measured at up to 425 MB. */
#define JOB_BYTES ((guint64)560 << 20)
/* The most that a job reserves on a card, with its context. */
#define SEAT_BYTES ((guint64)1200 << 20)
/* The rest is for the user's other programs, and for what the figures above have missed. */
#define USABLE_PERCENT 85
/* The least work that is worth another GIMP, whose start takes about as long. */
#define JOB_SECONDS 2.0

gboolean sg_sizing_fits(SgMachine machine, guint job_count, guint64 file_bytes)
{
    return job_count * JOB_BYTES + file_bytes <= machine.memory_bytes / 100 * USABLE_PERCENT;
}

guint sg_sizing_count_jobs(SgMachine machine, SgDemand demand, guint asked)
{
    guint busy_count = (guint)MIN(demand.seconds / JOB_SECONDS, machine.cores);
    guint count = MIN(asked > 0 ? asked : MAX(busy_count, demand.device_count), demand.file_count);

    /* The largest file may have to wait until it is alone, but the idle jobs must fit beside it. */
    while (asked == 0 && count > 1 &&
           !sg_sizing_fits(machine, count,
                           MAX(count * demand.usual_file_bytes, demand.largest_file_bytes)))
        count--;
    return MAX(count, 1);
}

/* Twice its share, to fill the cores of the jobs that are loading or exporting. */
int sg_sizing_count_threads(SgMachine machine, guint job_count)
{
    return MIN((2 * machine.cores + (int)job_count - 1) / (int)job_count, machine.cores);
}

guint sg_sizing_count_seats(guint64 card_bytes)
{
    return (guint)CLAMP(card_bytes / 100 * USABLE_PERCENT / SEAT_BYTES, 1, G_MAXUINT16);
}
