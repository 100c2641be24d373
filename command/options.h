/* The command line. It is checked here, because Script-Fu runs the default for a misspelt choice.
 */
#pragma once

#include "engine/engine.h"

typedef struct {
    GStrv inputs; /* at least one, unless one of the last two below is set */
    char *output;
    gboolean is_recursive;
    char *format;
    int export_quality;
    char *existing;
    SgSettings settings;
    char *report_path; /* NULL for none, "-" for the standard output */
    gboolean is_quiet;
    gboolean shows_version;
    gboolean lists_devices;
} SgOptions;

/* Changes `words`, which start with the program's name. For --help it prints and exits. */
gboolean sg_options_parse(SgOptions *options, GStrv *words, GError **error);
void sg_options_clear(SgOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SgOptions, sg_options_clear)
