#include "engine/run/self-check.h"

#include "base/error.h"
#include "base/i18n.h"
#include "fallback/cpu-backend.h"

typedef struct {
    SgBackend *backend;
    SgProbe probe;
    GError *error;
} Attempt;

static gpointer attempt(gpointer data)
{
    Attempt *own = data;
    return sg_probe_run(own->backend, own->probe, &own->error);
}

gboolean sg_self_check(SgBackend *backend, SgProbe probe, GError **error)
{
    g_autoptr(SgBackend) cpu = sg_cpu_backend_new(sg_cpu_stages_get(0), 1);
    Attempt on_cpu = {cpu, .probe = probe};

    cpu->network_format = &sg_winograd_squares; /* a card does not round to 8 bits */
    /* Side by side, since the user waits for the card's start. */
    GThread *thread = g_thread_try_new("stillgrain-check", attempt, &on_cpu, error);
    if (!thread)
        return FALSE;

    g_autoptr(GBytes) actual = sg_probe_run(backend, probe, error);
    g_autoptr(GBytes) expected = g_thread_join(thread);
    if (!expected)
        g_propagate_error(actual ? error : NULL, on_cpu.error);
    if (!actual || !expected)
        return FALSE;
    if (sg_probe_difference(probe, actual, expected) <= SG_MAX_DEVICE_DIFFERENCE)
        return TRUE;
    g_set_error(
        error, SG_ERROR, SG_ERROR_DEVICE,
        _("%s gave a wrong result in a test. Restart the computer, or reinstall the driver."),
        backend->name);
    return FALSE;
}
