/* One run of headless GIMP, with its chatter kept off the terminal. */
#pragma once

#include <glib.h>

/* Runs a Script-Fu program with the environment variables `environment`. If it fails, the error
 * is the program's own. An interrupt ends GIMP, and is an error too. */
gboolean sg_headless_run(const char *program, char **environment, GError **error);
