/* How many threads the CPU's back end computes with. */
#pragma once

/* Those that this process may use, as they were at the first call. */
int sg_threads_count_cores(void);

/* One for each of those cores, unless there is a limit. */
int sg_threads_count(void);

/* For a process that shares the cores with others of its kind. Call it before any job. */
void sg_threads_limit(int count);
