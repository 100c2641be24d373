/* What a batch did, for people and for programs. */
#pragma once

#include "batch/work/item.h"

typedef struct {
    GPtrArray *items;
    SgDeviceStatus device; /* of the last file, with the last fault; no name if none was needed */
    guint job_count;       /* the GIMPs that the command started at once */
    double seconds;
    gboolean reconstructs;
} SgReport;

void sg_report_clear(SgReport *report);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SgReport, sg_report_clear)

/* Of an item that is finished. */
void sg_report_note_device(SgReport *report, const SgItem *item);

/* For people. */
const char *sg_report_name_outcome(SgOutcome outcome);

guint sg_report_count(const SgReport *report, SgOutcome outcome);

/* Nothing failed or was left. */
gboolean sg_report_is_success(const SgReport *report);

/* Whether there is more to tell than counts: something skipped, failed or changed. */
gboolean sg_report_has_news(const SgReport *report);

/* Several lines: the device, the time, the files by what there is to say of them, and counts. */
char *sg_report_to_text(const SgReport *report);

/* The same in two parts, for a window, which is read from its top: failures come first. */
char *sg_report_tell_counts(const SgReport *report);
char *sg_report_tell_details(const SgReport *report);

/* "NAME: reason" of a settled item, or "NAME -> OUTPUT" of one that is denoised. */
char *sg_report_item_to_text(const SgItem *item);

/* For dictionaries whose keys are public, as those of the command's JSON. The second floats. */
void sg_report_add_totals(const SgReport *report, GVariantBuilder *builder);
GVariant *sg_report_item_to_variant(const SgItem *item);
