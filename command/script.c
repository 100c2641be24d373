#include "command/script.h"

#include "batch/disk/paths.h"
#include "batch/events.h"

#include <string.h>

#define PROGRAM_START                                                                              \
    "(define (inputs-from number)"                                                                 \
    "  (let ((input (getenv (string-append \"SG_INPUT_\" (number->string number)))))"              \
    "    (if input (cons input (inputs-from (+ number 1))) '())))"                                 \
    "(plug-in-stillgrain-batch #:run-mode RUN-NONINTERACTIVE #:inputs (inputs-from 0)"

typedef struct {
    GString *program;
    GStrvBuilder *environment;
} Call;

static void set_variable(const Call *call, const char *name, const char *value)
{
    g_autofree char *assignment = g_strconcat(name, "=", value, NULL);
    g_strv_builder_add(call->environment, assignment);
}

/* Leaves the default where there is no value. */
static void pass(const Call *call, const char *argument, const char *value, gboolean is_number)
{
    if (!value || !*value)
        return;
    g_autofree char *variable = g_strdelimit(g_strconcat("SG_", argument, NULL), "-", '_');
    set_variable(call, variable, value);
    g_string_append_printf(call->program,
                           is_number ? " #:%s (string->number (getenv \"%s\"))"
                                     : " #:%s (getenv \"%s\")",
                           argument, variable);
}

/* Script-Fu's strings are UTF-8, which a name on disk need not be. Keeps the mark of a folder. */
static char *to_uri(const char *name)
{
    g_autofree char *path = sg_path_make_absolute(name);
    g_autofree char *uri = g_filename_to_uri(path, NULL, NULL);
    return g_strconcat(uri, G_IS_DIR_SEPARATOR(name[strlen(name) - 1]) ? "/" : "", NULL);
}

static void pass_setting(const Call *call, const SgSettings *settings, const SgSetting *setting)
{
    g_autofree char *text = sg_settings_get(settings, setting);
    g_autofree char *path =
        setting->kind == SG_SETTING_FILE && *text ? sg_path_make_absolute(text) : NULL;
    char number[G_ASCII_DTOSTR_BUF_SIZE];

    if (setting->kind == SG_SETTING_NUMBER) /* Script-Fu reads no exponent without a point */
        pass(call, setting->name,
             g_ascii_formatd(number, sizeof number, "%.17f", g_ascii_strtod(text, NULL)), TRUE);
    else
        pass(call, setting->name, path ? path : text, FALSE);
}

char *sg_script_new(const SgOptions *options, GStrv *environment)
{
    g_autoptr(GStrvBuilder) variables = g_strv_builder_new();
    Call call = {g_string_new(PROGRAM_START), variables};
    g_autofree char *output = to_uri(options->output);
    g_autofree char *quality = g_strdup_printf("%d", options->export_quality);

    for (char **variable = *environment; *variable; variable++) {
        if (!g_str_has_prefix(*variable, "SG_"))
            g_strv_builder_add(variables, *variable);
    }
    set_variable(&call, SG_EVENTS_VARIABLE, "1");
    for (int i = 0; options->inputs[i]; i++) {
        g_autofree char *variable = g_strdup_printf("SG_INPUT_%d", i);
        g_autofree char *input = to_uri(options->inputs[i]);
        set_variable(&call, variable, input);
    }
    pass(&call, "recursive", options->is_recursive ? "1" : "0", TRUE);
    pass(&call, "output", output, FALSE);
    pass(&call, "format", options->format, FALSE);
    pass(&call, "export-quality", quality, TRUE);
    pass(&call, "existing", options->existing, FALSE);
    for (const SgSetting *setting = NULL; (setting = sg_setting_next(setting, SG_IN_BATCH));)
        pass_setting(&call, &options->settings, setting);

    g_strfreev(*environment);
    *environment = g_strv_builder_end(variables);
    return g_string_free(g_string_append_c(call.program, ')'), FALSE);
}
