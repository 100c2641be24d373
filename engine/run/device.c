#include "engine/run/device-backend.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/threads.h"
#include "cuda/cuda-backend.h"
#include "engine/run/plan.h"
#include "engine/run/probe.h"
#include "engine/run/self-check.h"
#include "fallback/cpu-backend.h"
#include "vulkan/vulkan-backend.h"

#define MAX_CARD_NUMBER 1023
#define TINY_TEST_PX 16
#define WORK_GROUP_TEST_PX 64
#define TOO_SMALL N_("The CPU finishes a job this small before a GPU has started.")

/* The table of back ends. `auto` takes the first card that works and is worth its start. */
static const SgBackendKind *const kinds[] = {&sg_cuda_kind, &sg_vulkan_kind, &sg_cpu_kind};
#define CARD_KINDS (G_N_ELEMENTS(kinds) - 1)

struct SgDevice {
    const SgBackendKind *kind; /* NULL for `auto` */
    int number;
    guint64 job_pixels;
    int pixel_bytes;    /* of the job; atomic, and 0 until it is known */
    double cpu_seconds; /* that the job would take */
    double cpu_seconds_per_pixel;
    GThread *starter; /* owns `backend` and `failure` until it is joined */
    SgBackend *backend;
    GError *failure;                          /* why the card did not start */
    SgProbe first;                            /* the method and quality that it was made for */
    const SgBackendKind *card_kind;           /* of `backend`; NULL if that needs no test */
    guint passed_tests[SG_SAMPLE_DOUBLE + 1]; /* a bit for each method and quality */
    SgPlan *plan;
    const char *note;
    gboolean warn;
};

/* A Vulkan driver compiles the kernels for each quality and type of sample itself. It may get any
 * one of them wrong, and that only in some threads of a work group. */
static SgProbe choose_test(const SgBackendKind *kind, SgProbe job)
{
    if (kind == &sg_vulkan_kind)
        return (SgProbe){job.method, job.quality, job.type, .side_px = WORK_GROUP_TEST_PX};
    return (SgProbe){job.method, SG_QUALITY_FAST, SG_SAMPLE_U8, .side_px = TINY_TEST_PX};
}

static guint test_bit(SgProbe test)
{
    return 1U << (test.method * (SG_QUALITY_BEST + 1) + test.quality);
}

static void test_card(SgDevice *device, SgProbe job)
{
    const SgProbe test = choose_test(device->card_kind, job);

    if (device->card_kind && !(device->passed_tests[test.type] & test_bit(test)) &&
        sg_self_check(device->backend, test, &device->failure))
        device->passed_tests[test.type] |= test_bit(test);
}

static gboolean is_wanted(const SgDevice *device, const SgBackendKind *kind)
{
    return device->kind ? kind == device->kind : kind->start_seconds <= device->cpu_seconds;
}

static gboolean beats_cpu(const SgDevice *device, SgBackend *card, GError **error)
{
    double seconds = 0;

    if (!sg_probe_time(card, device->first, device->cpu_seconds_per_pixel, &seconds, error))
        return FALSE;
    if (seconds <= device->cpu_seconds_per_pixel)
        return TRUE;
    g_set_error(error, SG_ERROR, SG_ERROR_WEAK_CARD,
                _("%s is slower than this computer's processor."), card->name);
    return FALSE;
}

/* Of several cards' failures, the user hears the first that has the most to say. */
static int weight_of(const GError *failure)
{
    if (g_error_matches(failure, SG_ERROR, SG_ERROR_NO_DRIVER))
        return 0;
    return g_error_matches(failure, SG_ERROR, SG_ERROR_WEAK_CARD) ? 1 : 2;
}

/* Returns whether another card of that kind is worth a try. */
static gboolean try_card(SgDevice *device, const SgBackendKind *kind, int number)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(SgBackend) card = kind->open(number, &failure);
    const SgProbe test = choose_test(kind, device->first);

    if (card && sg_self_check(card, test, &failure) &&
        (!kind->may_be_slow || beats_cpu(device, card, &failure))) {
        device->backend = g_steal_pointer(&card);
        device->card_kind = kind;
        device->passed_tests[test.type] = test_bit(test);
        g_clear_error(&device->failure);
        return FALSE;
    }

    const int weight = weight_of(failure);
    if (!device->failure || weight > weight_of(device->failure)) {
        g_clear_error(&device->failure);
        device->failure = g_steal_pointer(&failure);
    }
    return weight > 0;
}

static void try_kind(SgDevice *device, const SgBackendKind *kind)
{
    /* Only after a failure, since listing takes a driver almost as long as starting. */
    g_auto(GStrv) names = try_card(device, kind, 0) ? kind->list(NULL) : NULL;

    for (int number = 1; names && number < (int)g_strv_length(names); number++) {
        if (!try_card(device, kind, number))
            break;
    }
}

static SgBackend *open_named(const SgDevice *device, GError **error)
{
    const SgBackendKind *kind = device->kind;
    return (kind->open_any ? kind->open_any : kind->open)(device->number, error);
}

static void find_card(SgDevice *device)
{
    if (device->kind) {
        device->backend = open_named(device, &device->failure);
        device->card_kind = device->backend ? device->kind : NULL;
        test_card(device, device->first);
        return;
    }
    for (gsize i = 0; i < CARD_KINDS && !device->backend; i++) {
        if (is_wanted(device, kinds[i])) {
            try_kind(device, kinds[i]);
        } else if (device->failure && weight_of(device->failure) == 0) {
            g_clear_error(&device->failure); /* there may be a card of this kind */
            device->note = _(TOO_SMALL);
        }
    }
}

static gpointer start_card(gpointer data)
{
    SgDevice *device = data;

    find_card(device);

    const int pixel_bytes = g_atomic_int_get(&device->pixel_bytes);
    if (pixel_bytes > 0 && device->backend && device->backend->is_gpu && !device->failure)
        sg_tiling_reserve_ahead(device->backend, device->job_pixels, pixel_bytes);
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

SgBackend *sg_device_open_untested(const char *name, GError **error)
{
    SgDevice device = {.kind = &sg_cpu_kind};
    return parse_name(&device, name, error) ? open_named(&device, error) : NULL;
}

/* In linear light a network runs in single precision, which takes about twice as long. */
guint64 sg_device_weigh(const SgSettings *settings, gboolean is_linear, guint64 pixels)
{
    return pixels * (is_linear && !sg_method_get(settings->method)->uses_patches ? 2 : 1);
}

SgDevice *sg_device_new(const SgSettings *settings, guint64 job_pixels, GError **error)
{
    g_autoptr(SgDevice) device = g_new0(SgDevice, 1);
    gboolean wants_card = FALSE;

    if (!sg_settings_check(settings, error) || !parse_name(device, settings->device, error))
        return NULL;
    device->job_pixels = job_pixels;
    device->first = (SgProbe){settings->method, settings->quality, .type = SG_SAMPLE_U8};
    /* All cores, since a batch's jobs would share the card as they share those. */
    device->cpu_seconds_per_pixel =
        1e-9 * sg_method_get(settings->method)->cpu_nanoseconds[settings->quality] /
        sg_threads_count_cores();
    device->cpu_seconds = device->cpu_seconds_per_pixel * (double)job_pixels;
    for (gsize i = 0; i < CARD_KINDS; i++)
        wants_card |= is_wanted(device, kinds[i]);
    if (wants_card)
        device->starter = g_thread_try_new("stillgrain-card", start_card, device, &device->failure);
    else if (!device->kind)
        device->note = _(TOO_SMALL);
    return g_steal_pointer(&device);
}

void sg_device_expect(SgDevice *device, SgFormat format)
{
    g_atomic_int_set(&device->pixel_bytes, (int)sg_pixel_bytes(format));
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
    device->card_kind = NULL;
    device->note = g_intern_string(note);
    device->warn = weight_of(failure) > 1;
}

static SgBackend *get_tested_backend(SgDevice *device, SgProbe job, GError **error)
{
    g_clear_pointer(&device->starter, g_thread_join);
    if (!device->failure)
        test_card(device, job);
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

SgBackend *sg_device_get_backend_for(SgDevice *device, const SgJob *job, GError **error)
{
    const SgProbe probe = {job->settings->method, job->settings->quality,
                           .type = job->layer->format.type};
    return get_tested_backend(device, probe, error);
}

SgBackend *sg_device_get_backend(SgDevice *device, SgMethodId method, GError **error)
{
    const SgProbe probe = {method, device->first.quality, .type = device->first.type};
    return get_tested_backend(device, probe, error);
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
    const SgBackend *backend = sg_device_get_backend(device, device->first.method, error);
    if (!backend)
        return FALSE;
    *status = (SgDeviceStatus){g_intern_string(backend->name), backend->is_gpu, device->note,
                               device->warn, backend->card_bytes};
    return TRUE;
}

GArray *sg_device_list(GError **why_no_card)
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(SgDeviceEntry));
    g_autoptr(GError) failure = NULL;
    gboolean has_card = FALSE;

    for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++) {
        guint card_count = i < CARD_KINDS ? G_MAXUINT : 0;
        GError **error = failure ? NULL : &failure;
        g_auto(GStrv) names =
            kinds[i]->list_any ? kinds[i]->list_any(&card_count, error) : kinds[i]->list(error);

        for (guint number = 0; names && names[number]; number++) {
            SgDeviceEntry entry = {.is_card = number < card_count};

            has_card |= entry.is_card;
            g_snprintf(entry.id, sizeof entry.id, i < CARD_KINDS ? "%s:%u" : "%s", kinds[i]->name,
                       number);
            g_strlcpy(entry.name, names[number], sizeof entry.name);
            g_array_append_val(entries, entry);
        }
    }
    if (!has_card)
        g_propagate_error(why_no_card, g_steal_pointer(&failure));
    return entries;
}
