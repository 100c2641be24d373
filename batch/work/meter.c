#include "batch/work/meter.h"

#include "base/i18n.h"

#include <math.h>

/* Before this, a guess at the time left would jump about, unless a file is done. */
#define SETTLING_SECONDS 2.0

void sg_meter_add(SgMeter *meter, const SgItem *item)
{
    meter->count++;
    meter->cost += sg_item_guess_seconds(item);
}

void sg_meter_move(SgMeter *meter, SgItem *item, double progress)
{
    if (meter->start_us == 0)
        meter->start_us = g_get_monotonic_time();
    meter->done_cost += (progress - item->progress) * sg_item_guess_seconds(item);
    item->progress = progress;
}

void sg_meter_finish(SgMeter *meter, SgItem *item)
{
    sg_meter_move(meter, item, 1);
    meter->finished_count++;
}

double sg_meter_get_fraction(const SgMeter *meter)
{
    return CLAMP(meter->done_cost / meter->cost, 0, 1);
}

static char *describe_time_left(double seconds)
{
    int minutes = (int)ceil(seconds / 60);

    if (seconds < 100)
        return g_strdup_printf(_("%d s left"), (int)ceil(seconds));
    if (minutes < 100)
        return g_strdup_printf(_("%d min left"), minutes);
    return g_strdup_printf(_("%d h %d min left"), minutes / 60, minutes % 60);
}

char *sg_meter_to_text(const SgMeter *meter)
{
    double fraction = sg_meter_get_fraction(meter);
    double seconds = (double)(g_get_monotonic_time() - meter->start_us) / G_USEC_PER_SEC;
    g_autofree char *counts = g_strdup_printf(_("File %u of %u, %d%%"), meter->finished_count + 1,
                                              meter->count, (int)(100 * fraction));

    if ((seconds < SETTLING_SECONDS && meter->finished_count == 0) || fraction < 1e-6)
        return g_steal_pointer(&counts);
    g_autofree char *left = describe_time_left(seconds * (1 - fraction) / fraction);
    return g_strdup_printf("%s, %s", counts, left);
}
