/* What a kind of device must provide: one stretch of memory, and the stages of stages/stages.h. */
#pragma once

#include "stages/program.h"
#include "stages/weights.h"

/* Tiles in flight: one is computed while the host writes the last and reads the next. */
#define SG_SLOTS 2

typedef struct SgBackend SgBackend;

struct SgBackend {
    char *name;
    gboolean is_gpu;
    const SgNetworkFormat *network_format;
    int tile_px;        /* the side that it is efficient at */
    gsize budget_bytes; /* for one job's memory */

    /* Makes the memory at least `total_bytes` long, and returns the host's view of its first
     * `shared_bytes`. Nothing may be in flight, and the contents are lost. Fails with
     * SG_ERROR_MEMORY if less might do. */
    uint8_t *(*reserve)(SgBackend *backend, gsize shared_bytes, gsize total_bytes, GError **error);

    /* Starts a program in a free slot. Programs compute in the order given, so they may share
     * their scratch memory. The program must live until the slot is finished. */
    gboolean (*submit)(SgBackend *backend, int slot, const SgProgram *program, GError **error);

    /* Waits until the slot's download is in the host's view, and adds its computing time. */
    gboolean (*finish)(SgBackend *backend, int slot, double *kernel_seconds, GError **error);

    /* Frees all slots as soon as it can, without results. */
    void (*abandon)(SgBackend *backend);

    void (*free)(SgBackend *backend);
};

/* A row of the table of back ends, in engine/run/device.c. */
typedef struct {
    const char *name;     /* for the setting `device`. A card's takes ":N" for its number */
    double start_seconds; /* what opening adds after the noise is measured */
    /* Both fail with SG_ERROR_NO_DRIVER where the machine has no such device. */
    GStrv (*list)(GError **error); /* the devices' names, by number; it starts none */
    SgBackend *(*open)(int number, GError **error);
} SgBackendKind;

static inline void sg_backend_free(SgBackend *backend)
{
    backend->free(backend);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SgBackend, sg_backend_free)
