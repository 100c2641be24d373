/* Ctrl+C and the other requests to end the command. */
#pragma once

#include <gio/gio.h>

/* From now on they only leave a note, so that the command can tidy up. */
void sg_signals_catch(void);

/* The number of the last one, or 0. */
int sg_signals_get_caught(void);

/* Keeps them from the programs that the command starts, which it ends itself. */
void sg_signals_shield(GSubprocessLauncher *launcher);
