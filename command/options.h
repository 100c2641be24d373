/* The command line. */
#pragma once

#include "batch/work/request.h"

typedef struct {
    SgRequest request; /* checked, unless one of the last three below is set */
    guint job_count;   /* 0 chooses */
    char *report_path; /* NULL for none, "-" for the standard output */
    gboolean is_quiet;
    gboolean shows_version;
    gboolean lists_devices;
    gboolean checks_devices; /* has read the settings, for `device` */
} SgOptions;

/* Changes `words`, which start with the program's name. For --help it prints and exits. */
gboolean sg_options_parse(SgOptions *options, GStrv *words, GError **error);
void sg_options_clear(SgOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SgOptions, sg_options_clear)
