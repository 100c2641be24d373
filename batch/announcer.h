/* The sending side of events.h. */
#pragma once

#include "batch/progress.h"
#include "batch/report.h"

/* NULL unless the command has started this GIMP. */
const SgWatcher *sg_announcer_get(void);

/* For SgRequest. Empty unless the command had to start GIMP again. */
GStrv sg_announcer_list_given_up(void);

/* Sends the last event: the error if there is one, and otherwise the report. */
void sg_announcer_end(const SgReport *report, const GError *error);
