/* What this process may use of this machine. Containers and Slurm's jobs get less than it has. */
#pragma once

#include <glib.h>

typedef struct {
    int cores;
    guint64 memory_bytes; /* that are free, or hold only cached files */
} SgMachine;

SgMachine sg_machine_measure(void);

/* Lowers both to what Linux's control groups leave to this process. `top` holds proc/ and sys/. */
void sg_machine_apply_limits(SgMachine *machine, const char *top);
