/* Shows a batch on the terminal as it goes. */
#pragma once

#include "batch/work/queue.h"

/* Before anything is printed. */
void sg_terminal_prepare(void);

typedef struct {
    SgWatcher watcher;
    gboolean is_quiet, has_one_output;
} SgTerminal;

/* Errors and warnings always go to the standard error, and progress too if that is a terminal.
 * `is_quiet` leaves out the progress, and the standard output's lines and summary. */
void sg_terminal_init(SgTerminal *terminal, gboolean is_quiet, gboolean has_one_output);

void sg_terminal_sum_up(const SgTerminal *terminal, const SgReport *report);

/* Prints "stillgrain: MESSAGE" on the standard error. */
void sg_complain(const char *message);
