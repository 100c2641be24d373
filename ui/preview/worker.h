/* A thread that runs one task at a time. A drawable belongs to one thread, so the task's reads are
 * done for it by the owner: the thread that made the worker and runs the default main context. */
#pragma once

#include "base/layer.h"

typedef struct SgWorker SgWorker;

typedef struct {
    void (*run)(SgWorker *worker, gpointer data); /* on the worker's thread */
    /* On the owner's, afterwards. A cancelled task may have read zeros: drop what it found. */
    void (*end)(gboolean is_cancelled, gpointer data);
    gpointer data;
} SgTask;

/* For the owner. */
SgWorker *sg_worker_new(const SgLayer *layer);
void sg_worker_start(SgWorker *worker, SgTask task); /* the worker must be idle */
gboolean sg_worker_is_idle(const SgWorker *worker);  /* true inside `end` */
void sg_worker_cancel(SgWorker *worker);
/* Cancels the task, waits for it and ends it. That `end` must not start another. */
void sg_worker_free(SgWorker *worker);

/* For tasks. */
const SgLayer *sg_worker_get_layer(const SgWorker *worker);
gboolean sg_worker_is_cancelled(SgWorker *worker);
