#include "engine/run/device-backend.h"

#include "base/error.h"
#include "base/i18n.h"
#include "cuda/cuda-backend.h"
#include "engine/run/plan.h"
#include "engine/run/self-check.h"
#include "fallback/cpu-backend.h"

#define MAX_CARD_NUMBER 1023

/* The table of back ends. `auto` takes the first that works and is worth its start. */
static const SgBackendKind *const kinds[] = {&sg_cuda_kind, &sg_cpu_kind};
#define CARD_KINDS (G_N_ELEMENTS(kinds) - 1)

struct SgDevice {
    const SgBackendKind *kind; /* NULL for `auto` */
    int number;
    double cpu_seconds; /* that the job would take */
    GThread *starter;   /* owns `backend` and `failure` until it is joined */
    SgBackend *backend;
    GError *failure; /* why the card did not start */
    SgMethodId first_method;
    guint untested_methods; /* a bit for each */
    SgPlan *plan;
    const char *note;
    gboolean warn;
};

static void test_card(SgDevice *device, SgMethodId method)
{
    if (device->backend && (device->untested_methods >> method & 1) &&
        sg_self_check(device->backend, method, &device->failure))
        device->untested_methods &= ~(1U << method);
}

static gboolean is_wanted(const SgDevice *device, const SgBackendKind *kind)
{
    return device->kind ? kind == device->kind : kind->start_seconds <= device->cpu_seconds;
}

static gpointer start_card(gpointer data)
{
    SgDevice *device = data;

    for (gsize i = 0; i < CARD_KINDS && !device->backend; i++) {
        if (!is_wanted(device, kinds[i]))
            continue;
        g_clear_error(&device->failure);
        device->backend = kinds[i]->open(device->number, &device->failure);
    }
    device->untested_methods = G_MAXUINT;
    test_card(device, device->first_method);
    return NULL;
}

static gboolean parse_name(SgDevice *device, const char *name, GError **error)
{
    g_autoptr(GString) names = g_string_new("auto, cpu");
    guint64 number = 0;

    if (!name || !*name || g_str_equal(name, "auto"))
        return TRUE;
    for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autofree char *prefix = g_strconcat(kinds[i]->name, ":", NULL);

        if (g_str_equal(name, kinds[i]->name) ||
            (i < CARD_KINDS && g_str_has_prefix(name, prefix) &&
             g_ascii_string_to_unsigned(name + strlen(prefix), 10, 0, MAX_CARD_NUMBER, &number,
                                        NULL))) {
            device->kind = kinds[i];
            device->number = (int)number;
            return TRUE;
        }
        if (i < CARD_KINDS)
            g_string_append_printf(names, ", %s, %sN", kinds[i]->name, prefix);
    }
    g_set_error(error, SG_ERROR, SG_ERROR_SETTING, _("\"%s\" is not a device. Choose from: %s."),
                name, names->str);
    return FALSE;
}

gboolean sg_device_check_name(const char *name, GError **error)
{
    return parse_name(&(SgDevice){0}, name, error);
}

SgDevice *sg_device_new(const SgSettings *settings, guint64 job_pixels, GError **error)
{
    g_autoptr(SgDevice) device = g_new0(SgDevice, 1);
    gboolean wants_card = FALSE;

    if (!sg_settings_check(settings, error) || !parse_name(device, settings->device, error))
        return NULL;
    device->first_method = settings->method;
    device->cpu_seconds = 1e-9 *
                          sg_method_get(settings->method)->cpu_nanoseconds[settings->quality] *
                          (double)job_pixels / g_get_num_processors();
    for (gsize i = 0; i < CARD_KINDS; i++)
        wants_card |= is_wanted(device, kinds[i]);
    if (wants_card)
        device->starter = g_thread_try_new("stillgrain-card", start_card, device, &device->failure);
    else if (!device->kind)
        device->note = _("The CPU finishes a job this small before a GPU has started.");
    return g_steal_pointer(&device);
}

SgDevice *sg_device_new_for_backend(SgBackend *backend)
{
    SgDevice *device = g_new0(SgDevice, 1);
    device->kind = kinds[0]; /* any but `auto`, which would fall back */
    device->backend = backend;
    return device;
}

void sg_device_free(SgDevice *device)
{
    g_clear_pointer(&device->starter, g_thread_join);
    g_clear_pointer(&device->backend, sg_backend_free);
    g_clear_pointer(&device->plan, sg_plan_free);
    g_clear_error(&device->failure);
    g_free(device);
}

static void give_up_card(SgDevice *device, const GError *failure)
{
    g_autofree char *note =
        g_strdup_printf(_("%s Stillgrain uses the CPU instead."), failure->message);

    g_clear_pointer(&device->backend, sg_backend_free);
    device->note = g_intern_string(note);
    device->untested_methods = 0;
    device->warn = !g_error_matches(failure, SG_ERROR, SG_ERROR_NO_DRIVER);
}

SgBackend *sg_device_get_backend(SgDevice *device, SgMethodId method, GError **error)
{
    g_clear_pointer(&device->starter, g_thread_join);
    if (!device->failure)
        test_card(device, method);
    if (device->failure && device->kind) {
        g_propagate_error(error, g_error_copy(device->failure));
        return NULL;
    }
    if (device->failure) {
        give_up_card(device, device->failure);
        g_clear_error(&device->failure);
    }
    if (!device->backend)
        device->backend = sg_cpu_kind.open(0, NULL);
    return device->backend;
}

const SgTileTask *sg_device_get_task(SgDevice *device, const SgJob *job, GError **error)
{
    if (device->plan && !sg_plan_fits(device->plan, job, device->backend->network_format))
        g_clear_pointer(&device->plan, sg_plan_free);
    if (!device->plan)
        device->plan = sg_plan_new(job, device->backend->network_format, error);
    return device->plan ? &device->plan->task : NULL;
}

gboolean sg_device_fall_back(SgDevice *device, const GError *failure)
{
    if (device->kind || !device->backend->is_gpu ||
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
    *status = (SgDeviceStatus){g_intern_string(backend->name), backend->is_gpu, device->note,
                               device->warn};
    return TRUE;
}

GArray *sg_device_list(GError **why_no_card)
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(SgDeviceEntry));
    g_autoptr(GError) failure = NULL;

    for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_auto(GStrv) names = kinds[i]->list(failure ? NULL : &failure);

        for (int number = 0; names && names[number]; number++) {
            SgDeviceEntry entry = {.is_card = i < CARD_KINDS};

            g_snprintf(entry.id, sizeof entry.id, entry.is_card ? "%s:%d" : "%s", kinds[i]->name,
                       number);
            g_strlcpy(entry.name, names[number], sizeof entry.name);
            g_array_append_val(entries, entry);
        }
    }
    if (entries->len == 1)
        g_propagate_error(why_no_card, g_steal_pointer(&failure));
    return entries;
}
