/* The file that --report names. */
#pragma once

#include <glib.h>

gboolean sg_report_file_is_standard_output(const char *path);

/* Fails if it could not be written, or would take the place of anything but a report. */
gboolean sg_report_file_check(const char *path, GError **error);

/* Writes the dictionary as JSON. */
gboolean sg_report_file_write(const char *path, GVariant *report, GError **error);
