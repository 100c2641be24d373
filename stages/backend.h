/* What a kind of device must provide: one stretch of memory, and the stages of stages/stages.h. */
#pragma once

#include "stages/program.h"
#include "stages/weights.h"

/* Tiles in flight: one is computed while the host writes the last and reads the next. */
#define SG_SLOTS 2

typedef struct SgBackend SgBackend;

typedef struct {
    const char *kernel; /* lasts for ever */
    double seconds;
    gboolean starts_submission; /* a watchdog limits the time from one of these to the next */
} SgLaunchTime;

struct SgBackend {
    char *name;
    char *details; /* for a report on the card; may be NULL */
    gboolean is_gpu;
    gboolean has_solved;  /* a scan, and rightly */
    gboolean joins_steps; /* see SgSweepArgs */
    const SgNetworkFormat *network_format;
    int tile_px;        /* the side that it is efficient at */
    gsize budget_bytes; /* for one job's memory */
    guint64 card_bytes; /* that were free on the card at its start; 0 for the CPU */
    /* If a benchmark sets this, a back end that times its launches adds each SgLaunchTime. */
    GArray *launch_log;

    /* Makes the memory at least `total_bytes` long, and returns the host's view of its first
     * `shared_bytes`. Nothing may be in flight, and the contents are lost; they then last until
     * the next call. Fails with SG_ERROR_MEMORY if less might do. */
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

    gboolean may_be_slow; /* so `auto` times a card before it takes it */
    /* Where there are drivers that compute in software, these two know their devices too, which
     * follow the cards. Only a user who names one gets it. */
    GStrv (*list_any)(guint *card_count, GError **error);
    SgBackend *(*open_any)(int number, GError **error);
} SgBackendKind;

static inline void sg_backend_free(SgBackend *backend)
{
    backend->free(backend);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SgBackend, sg_backend_free)
