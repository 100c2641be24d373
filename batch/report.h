/* What a batch did, for people and for programs. */
#pragma once

#include "batch/item.h"

typedef struct {
    GPtrArray *items;
    char *device_name; /* NULL if none was needed */
    char *device_note;
    gboolean device_warns;
    double seconds;
} SgReport;

void sg_report_clear(SgReport *report);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SgReport, sg_report_clear)

guint sg_report_count(const SgReport *report, SgOutcome outcome);

/* Nothing failed or was left. */
gboolean sg_report_is_success(const SgReport *report);

/* Whether there is more to tell than counts: something skipped, failed or changed. */
gboolean sg_report_has_news(const SgReport *report);

/* Several lines: the device, the time, the files by what there is to say of them, and counts. */
char *sg_report_to_text(const SgReport *report);

/* "NAME: reason" of a settled item, or "NAME -> OUTPUT" of one that is denoised. */
char *sg_report_item_to_text(const SgItem *item);

/* Dictionaries whose keys are public, as those of the command's JSON. Both are floating. */
GVariant *sg_report_to_variant(const SgReport *report);
GVariant *sg_report_item_to_variant(const SgItem *item);
