/* How many threads the CPU's back end computes with. */
#pragma once

/* One for each core, unless there is a limit. */
int sg_threads_count(void);

/* For a process that shares the cores with others of its kind. Call it before any job. */
void sg_threads_limit(int count);
