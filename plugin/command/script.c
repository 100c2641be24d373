#include "plugin/command/script.h"

#include "plugin/command/export.h"
#include "plugin/command/headless.h"

#include <errno.h>
#include <gio/gio.h>
#include <glib/gstdio.h>

/* File names and values reach the program as environment variables, so that no quoting can go
 * wrong. At the two %s stand the names of the settings table and the export expression.
 * Exporting resets the Exif orientation, so the pixels have to be turned instead. */
#define PROGRAM                                                                                    \
    "(let* ((image (car (gimp-file-load RUN-NONINTERACTIVE (getenv \"SG_INPUT\"))))"               \
    "       (layers (car (gimp-image-get-layers image)))"                                          \
    "       (output (getenv \"SG_OUTPUT\")))"                                                      \
    "  (if (> (vector-length layers) 1)"                                                           \
    "    (error \"It has several layers or pages. Open it in GIMP and denoise each.\"))"           \
    "  (gimp-image-undo-disable image)"                                                            \
    "  (gimp-selection-none image)"                                                                \
    "  (let ((values (plug-in-stillgrain #:run-mode RUN-NONINTERACTIVE #:image image"              \
    "                                    #:drawables layers %s)))"                                 \
    "    (gimp-image-policy-rotate image FALSE)"                                                   \
    "    %s"                                                                                       \
    "    (call-with-output-file (getenv \"SG_VALUES\")"                                            \
    "      (lambda (port)"                                                                         \
    "        (for-each (lambda (value) (display value port) (write-char #\\tab port)) values)))))"

/* The procedure's return values, in its order. */
enum {
    DEVICE_NAME,
    DEVICE_NOTE,
    LUMINANCE_NOISE,
    COLOR_NOISE,
    SECONDS,
    VALUE_COUNT
};

/* NULL for a setting that has no value. */
static const char *setting_to_text(const SgSettings *settings, const SgSetting *setting,
                                   char number[G_ASCII_DTOSTR_BUF_SIZE])
{
    gconstpointer field = G_STRUCT_MEMBER_P(settings, setting->offset);

    if (setting->kind == SG_SETTING_NUMBER)
        return g_ascii_formatd(number, G_ASCII_DTOSTR_BUF_SIZE, "%.17f", *(const double *)field);
    if (setting->kind == SG_SETTING_CHOICE) {
        const SgChoice *choice = setting->choices;
        while (choice->name && choice->id != *(const int *)field)
            choice++;
        return choice->name;
    }
    const char *text = *(char *const *)field;
    return text && *text ? text : NULL;
}

/* Returns the program, and adds the variables that it takes the settings from. */
static char *program_new(const SgSettings *settings, const char *export, GStrv *environment)
{
    g_autoptr(GString) arguments = g_string_new(NULL);

    for (gsize i = 0; i < sg_setting_count; i++) {
        const SgSetting *setting = &sg_setting_table[i];
        char number[G_ASCII_DTOSTR_BUF_SIZE];
        const char *text = setting_to_text(settings, setting, number);
        if (!text)
            continue;
        g_autofree char *variable = g_strdup_printf("SG_SETTING_%zu", i);
        *environment = g_environ_setenv(*environment, variable, text, TRUE);
        g_string_append_printf(arguments,
                               setting->kind == SG_SETTING_NUMBER
                                   ? " #:%s (string->number (getenv \"%s\"))"
                                   : " #:%s (getenv \"%s\")",
                               setting->name, variable);
    }
    return g_strdup_printf(PROGRAM, arguments->str, export);
}

static char *read_report(const char *path, GError **error)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, error))
        return NULL;
    g_auto(GStrv) values = g_strsplit(text, "\t", -1);
    if (g_strv_length(values) <= VALUE_COUNT) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED,
                    "The plug-in's report was cut short. Is the disk full?");
        return NULL;
    }

    GString *report = g_string_new(NULL);
    g_string_append_printf(report, "Device: %s\n", values[DEVICE_NAME]);
    if (*values[DEVICE_NOTE])
        g_string_append_printf(report, "        %s\n", values[DEVICE_NOTE]);
    g_string_append_printf(report, "Noise:  luminance %.2f, color %.2f (of 255)\nTime:   %.2f s\n",
                           g_ascii_strtod(values[LUMINANCE_NOISE], NULL),
                           g_ascii_strtod(values[COLOR_NOISE], NULL),
                           g_ascii_strtod(values[SECONDS], NULL));
    return g_string_free(report, FALSE);
}

static void set_file_error(GError **error, const char *action, const char *path)
{
    int code = errno;
    g_autofree char *name = g_filename_display_name(path);
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(code), "Cannot %s \"%s\": %s.", action,
                name, g_strerror(code));
}

/* The path of a folder that is deleted with the files in it. */
typedef char Scratch;

static void scratch_remove(Scratch *path)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *file = g_build_filename(path, name, NULL);
        g_unlink(file);
    }
    g_rmdir(path);
    g_free(path);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scratch, scratch_remove)

/* Beside the target, so that a rename can finish the job. */
static Scratch *scratch_new(const char *target, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(target);
    g_autofree char *path = g_build_filename(folder, ".stillgrain-XXXXXX", NULL);
    if (!g_mkdtemp(path)) {
        set_file_error(error, "write in", folder);
        return NULL;
    }
    return g_steal_pointer(&path);
}

char *sg_script_denoise_file(const char *input, const char *output, const SgSettings *settings,
                             GError **error)
{
    g_autofree char *source = g_canonicalize_filename(input, NULL);
    g_autofree char *target = g_canonicalize_filename(output, NULL);
    if (g_access(source, R_OK) != 0) {
        set_file_error(error, "read", source);
        return NULL;
    }
    g_autofree char *name = g_path_get_basename(target);
    const char *export = sg_export_expression(name, error);
    if (!export)
        return NULL;
    g_autoptr(Scratch) scratch = scratch_new(target, error);
    if (!scratch)
        return NULL;
    g_autofree char *draft = g_build_filename(scratch, name, NULL);
    g_autofree char *values = g_build_filename(scratch, "return-values", NULL);

    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "SG_INPUT", source, TRUE);
    environment = g_environ_setenv(environment, "SG_OUTPUT", draft, TRUE);
    environment = g_environ_setenv(environment, "SG_VALUES", values, TRUE);
    g_autofree char *program = program_new(settings, export, &environment);
    if (!sg_headless_run(program, environment, error))
        return NULL;

    g_autofree char *report = read_report(values, error);
    if (report && g_rename(draft, target) != 0) {
        set_file_error(error, "write", target);
        return NULL;
    }
    return g_steal_pointer(&report);
}
