/* The file that --report names. */
#pragma once

#include "batch/work/report.h"

gboolean sg_report_file_is_standard_output(const char *path);

/* Fails if it could not be written, or would take the place of anything but a report. */
gboolean sg_report_file_check(const char *path, GError **error);

/* As JSON. `failure` is why the run did not reach its end, or NULL. */
gboolean sg_report_file_write(const char *path, const SgReport *report, const GError *failure,
                              GError **error);
