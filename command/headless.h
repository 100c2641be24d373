/* One run of headless GIMP, with its chatter kept off the terminal. */
#pragma once

#include <glib.h>

typedef void (*SgLineFunc)(const char *line, gpointer user_data);

/* Runs a Script-Fu program, and hands over each line that GIMP and its plug-ins print, as UTF-8.
 * Fails only if GIMP cannot be started. A signal to end the command ends GIMP, and is returned in
 * `signal_number`, which is otherwise 0. */
gboolean sg_headless_run(const char *program, GStrv environment, SgLineFunc read_line,
                         gpointer user_data, int *signal_number, GError **error);
