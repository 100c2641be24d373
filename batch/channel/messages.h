/* What goes through batch/channel/channel.h. All that is packed is floating. */
#pragma once

#include "batch/work/plan.h"

/* What a job needs to know of the whole batch. */
typedef struct {
    SgBatchPlan plan;    /* without items */
    SgSettings settings; /* with the job's own device */
    int export_quality;
    guint64 pixels; /* of the batch, for sg_device_new() */
    int threads;
    gboolean shares_device; /* with other jobs */
} SgSetup;

GVariant *sg_setup_pack(const SgSetup *setup);
/* Into initialised settings. Fails if the command has one that this plug-in lacks. */
gboolean sg_setup_unpack(SgSetup *setup, GVariant *data, GError **error);

/* An order lacks the item's maker and twin, so the queue must have judged by those. */
GVariant *sg_order_pack(const SgItem *item);
SgItem *sg_order_unpack(GVariant *data);

GVariant *sg_result_pack(const SgItem *item);
void sg_result_unpack(SgItem *item, GVariant *data);
