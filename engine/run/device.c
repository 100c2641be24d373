#include "engine/run/device-backend.h"

#include "base/error.h"
#include "base/i18n.h"
#include "cuda/cuda-backend.h"
#include "engine/methods/method.h"
#include "engine/run/self-check.h"
#include "fallback/cpu-backend.h"

/* What starting a card adds after the noise is measured, as `bench/run --small-jobs` shows it. */
#define CUDA_START_SECONDS 0.08

struct SgDevice {
    int choice;
    GThread *starter; /* owns `backend` and `failure` until it is joined */
    SgBackend *backend;
    GError *failure; /* why the card did not start */
    SgMethodId first_method;
    guint untested_methods; /* a bit for each */
    SgPlan *plan;
    char *note;
    gboolean warn;
};

static void test_card(SgDevice *device, SgMethodId method)
{
    if (device->backend && (device->untested_methods >> method & 1) &&
        sg_self_check(device->backend, method, &device->failure))
        device->untested_methods &= ~(1U << method);
}

static gpointer start_card(gpointer data)
{
    SgDevice *device = data;

    device->backend = sg_cuda_backend_new(MAX(device->choice, 0), &device->failure);
    device->untested_methods = G_MAXUINT;
    test_card(device, device->first_method);
    return NULL;
}

static gboolean cpu_is_sooner(const SgSettings *settings, guint64 job_pixels)
{
    double nanoseconds = sg_method_get(settings->method)->cpu_nanoseconds[settings->quality];
    return 1e-9 * nanoseconds * (double)job_pixels / g_get_num_processors() < CUDA_START_SECONDS;
}

SgDevice *sg_device_new(const SgSettings *settings, guint64 job_pixels, GError **error)
{
    int choice = 0;
    if (!sg_settings_check(settings, error) ||
        !sg_settings_parse_device(settings->device, &choice, error))
        return NULL;

    SgDevice *device = g_new0(SgDevice, 1);
    device->choice = choice;
    device->first_method = settings->method;
    if (choice == SG_DEVICE_CHOICE_AUTO && cpu_is_sooner(settings, job_pixels))
        device->note = g_strdup(_("The CPU finishes a job this small before a GPU has started."));
    else if (choice != SG_DEVICE_CHOICE_CPU)
        device->starter = g_thread_try_new("stillgrain-cuda", start_card, device, &device->failure);
    return device;
}

SgDevice *sg_device_new_for_backend(SgBackend *backend)
{
    SgDevice *device = g_new0(SgDevice, 1);
    device->backend = backend;
    return device;
}

void sg_device_free(SgDevice *device)
{
    g_clear_pointer(&device->starter, g_thread_join);
    g_clear_pointer(&device->backend, sg_backend_free);
    g_clear_pointer(&device->plan, sg_plan_free);
    g_clear_error(&device->failure);
    g_free(device->note);
    g_free(device);
}

static void give_up_card(SgDevice *device, const GError *failure)
{
    g_clear_pointer(&device->backend, sg_backend_free);
    device->note = g_strdup_printf(_("%s Stillgrain uses the CPU instead."), failure->message);
    device->untested_methods = 0;
    device->warn = !g_error_matches(failure, SG_ERROR, SG_ERROR_NO_DRIVER);
}

SgBackend *sg_device_get_backend(SgDevice *device, SgMethodId method, GError **error)
{
    g_clear_pointer(&device->starter, g_thread_join);
    if (!device->failure)
        test_card(device, method);
    if (device->failure && device->choice != SG_DEVICE_CHOICE_AUTO) {
        g_propagate_error(error, g_error_copy(device->failure));
        return NULL;
    }
    if (device->failure) {
        give_up_card(device, device->failure);
        g_clear_error(&device->failure);
    }
    if (!device->backend)
        device->backend = sg_cpu_backend_new(sg_cpu_stages_get(0), (int)g_get_num_processors());
    return device->backend;
}

const SgPlan *sg_device_get_plan(SgDevice *device, const SgJob *job, GError **error)
{
    if (device->plan && !sg_plan_fits(device->plan, job, device->backend->precision))
        g_clear_pointer(&device->plan, sg_plan_free);
    if (!device->plan)
        device->plan = sg_plan_new(job, device->backend->precision, error);
    return device->plan;
}

gboolean sg_device_fall_back(SgDevice *device, const GError *failure)
{
    if (device->choice != SG_DEVICE_CHOICE_AUTO || !device->backend->is_gpu ||
        g_error_matches(failure, SG_ERROR, SG_ERROR_CANCELLED))
        return FALSE;
    give_up_card(device, failure);
    return TRUE;
}

gboolean sg_device_get_status(SgDevice *device, SgDeviceStatus *status, GError **error)
{
    const SgBackend *backend = sg_device_get_backend(device, device->first_method, error);
    if (!backend)
        return FALSE;
    *status = (SgDeviceStatus){backend->name, backend->is_gpu, device->note, device->warn};
    return TRUE;
}

GStrv sg_device_list_cards(GError **error)
{
    return sg_cuda_list_cards(error);
}
