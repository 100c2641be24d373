#include "tests/support/trial.h"

#include "base/error.h"

void settings_change(SgSettings *settings, const char *text)
{
    g_autofree char *stripped = g_strstrip(g_strdup(text));
    g_auto(GStrv) words = g_strsplit_set(stripped, " =", -1);
    g_autoptr(GError) error = NULL;

    for (char **word = words; *word; word += 2) {
        sg_settings_set(settings, word[0], word[1], &error);
        g_assert_no_error(error);
    }
}

void settings_from_words(SgSettings *settings, const char *text)
{
    sg_settings_init(settings);
    settings_change(settings, text);
}

Trial *trial_new(const Picture *input, const char *settings_format, ...)
{
    Trial *trial = g_new0(Trial, 1);
    g_autoptr(GError) error = NULL;
    va_list arguments;

    va_start(arguments, settings_format);
    g_autofree char *text = g_strdup_vprintf(settings_format, arguments);
    va_end(arguments);

    settings_from_words(&trial->settings, text);
    trial->result = g_memdup2(input, sizeof *input);
    trial->result->samples = g_memdup2(input->samples, picture_bytes(input));
    sg_memory_layer_init(&trial->memory, input->width, input->height, input->format, input->samples,
                         trial->result->samples);
    sg_profile_obtain(&trial->profile, &trial->settings, &trial->memory.layer, &error);
    g_assert_no_error(error);
    trial->job = sg_memory_layer_job(&trial->memory, &trial->settings, &trial->profile);
    return trial;
}

void trial_free(Trial *trial)
{
    sg_settings_clear(&trial->settings);
    g_clear_pointer(&trial->result, picture_free);
    g_free(trial);
}

/* Kept for the whole run, because starting a card is slow. */
static SgDevice *get_device(const char *name)
{
    static GHashTable *devices;
    SgSettings settings = {.device = (char *)name};

    if (!devices)
        devices = g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_contains(devices, name))
        g_hash_table_insert(devices, g_strdup(name), sg_device_new(&settings, G_MAXUINT64, NULL));
    return g_hash_table_lookup(devices, name);
}

const Picture *trial_run_on(Trial *trial, SgDevice *device)
{
    g_autoptr(GError) error = NULL;

    sg_denoise(device, &trial->job, NULL, &error);
    g_assert_no_error(error);
    return trial->result;
}

const Picture *trial_run(Trial *trial)
{
    return trial_run_on(trial, get_device(trial->settings.device));
}

Picture *denoise(const Picture *input, const char *settings, const char *more)
{
    g_autoptr(Trial) trial = trial_new(input, "%s %s", settings, more);

    trial_run(trial);
    return g_steal_pointer(&trial->result);
}

gboolean is_full_run(void)
{
    return g_strcmp0(g_getenv("STILLGRAIN_FULL"), "1") == 0;
}

gboolean uses_patches(const char *settings)
{
    return strstr(settings, "method=bm3d") || strstr(settings, "method=nlm");
}

gboolean skip_without_card(void)
{
    g_autoptr(GError) error = NULL;
    SgDeviceStatus status;

    sg_device_get_status(get_device("cuda"), &status, &error);
    if (g_error_matches(error, SG_ERROR, SG_ERROR_NO_DRIVER)) {
        g_test_skip(error->message);
        return TRUE;
    }
    g_assert_no_error(error);
    return FALSE;
}

typedef struct {
    void (*test)(const char *settings);
    char settings[64];
} MethodTest;

static void run_method_test(gconstpointer data)
{
    const MethodTest *test = data;

    if (!strstr(test->settings, "cuda") || !skip_without_card())
        test->test(test->settings);
}

static void add_for_method(const char *method, const char *path, const char *device,
                           void (*test)(const char *settings))
{
    g_autofree char *full_path = g_strdup_printf("/%s/%s/%s", device, path, method);
    MethodTest *data = g_new(MethodTest, 1);

    data->test = test;
    g_snprintf(data->settings, sizeof data->settings, "device=%s method=%s", device, method);
    g_test_add_data_func_full(full_path, data, run_method_test, g_free);
}

void add_for_methods(const char *names, const char *path, const char *device,
                     void (*test)(const char *settings))
{
    for (const SgChoice *method = sg_setting_find("method")->choices; method->name; method++) {
        if (!names || strstr(names, method->name) || !g_str_equal(device, "cpu") || is_full_run())
            add_for_method(method->name, path, device, test);
    }
}

void add_promises(const Promise *promises, gsize count, const char *device)
{
    for (const Promise *promise = promises; promise < promises + count; promise++) {
        g_auto(GStrv) methods = g_strsplit(promise->methods, " ", -1);

        for (char **method = methods; *method; method++)
            add_for_method(*method, promise->path, device, promise->test);
    }
}

void add_for_each_method(const char *path, const char *device, void (*test)(const char *settings))
{
    add_for_methods(NULL, path, device, test);
}
