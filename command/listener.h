/* The receiving side of batch/events.h: shows a batch on the terminal as it goes. */
#pragma once

#include <glib.h>

typedef struct SgListener SgListener;

/* Errors and warnings always go to the standard error, and progress too if that is a terminal.
 * `is_quiet` leaves out the progress, and the standard output's lines and summary. */
SgListener *sg_listener_new(gboolean is_quiet, gboolean has_one_output);
void sg_listener_free(SgListener *listener);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SgListener, sg_listener_free)

/* An SgLineFunc. */
void sg_listener_read(const char *line, gpointer listener);

/* Call it once GIMP has ended. If that was in the middle of a file, deletes the draft and returns
 * the path of that file's output. */
const char *sg_listener_tidy_up(SgListener *listener);

/* After that, says why the batch did not reach its end. Returns whether all went well. */
gboolean sg_listener_conclude(SgListener *listener, gboolean is_interrupted);

/* After that, the dictionary for --report. */
GVariant *sg_listener_get_report(const SgListener *listener);

/* Prints "stillgrain: MESSAGE" on the standard error. */
void sg_complain(const char *message);
