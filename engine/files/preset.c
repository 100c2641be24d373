#include "engine/files/preset.h"

#include "base/error.h"
#include "base/i18n.h"
#include "engine/files/key-file.h"
#include "engine/files/profile-file.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

#define GROUP "Stillgrain Preset"
#define FORMAT_VERSION 2 /* which added sharpen, shadows, highlights and coarse */
#define SUFFIX ".preset"
#define MAX_NAME_CHARACTERS 60 /* at four bytes each, still a file name */
#define FORBIDDEN_IN_NAMES "/\\:*?\"<>|"
/* On Windows these name devices, whatever suffix follows. */
#define DEVICE_NAMES "^(aux|con|conin\\$|conout\\$|nul|prn|(com|lpt)[0-9¹²³]) *(\\.|$)"

/* Luminance and color are equal in each, since the network would otherwise run twice. */
const SgBuiltInPreset sg_built_in_presets[] = {
    {"photo", N_("Photo"), N_("Removes the noise that was measured, and no more"), ""},
    {"high-iso", N_("High ISO"),
     N_("Goes hard at color blotches, and leaves a trace of grain so that skin is not waxy"),
     "luminance=130\ncolor=130\ngrain=12\nquality=best"},
    {"film-scan", N_("Film scan"), N_("Removes the color speckle, and keeps the look of film"),
     "grain=45"},
    {"astronomy", N_("Astronomy"), N_("Calms the sky and spares faint stars"),
     "grain=20\nquality=best"},
    {"microscopy", N_("Microscopy"), N_("The most faithful result, with no grain put back"),
     "quality=best"},
    {NULL, NULL, NULL, NULL},
};

/* Not in GIMP's own folder, which changes with its version and which a command cannot know. */
static char *get_folder(void)
{
    return g_build_filename(g_get_user_config_dir(), "stillgrain", "presets", NULL);
}

static gboolean has_suffix(const char *name)
{
    gsize length = strlen(name);
    return length >= strlen(SUFFIX) &&
           g_ascii_strcasecmp(name + length - strlen(SUFFIX), SUFFIX) == 0;
}

/* Of the file that is there, however its suffix is spelt, or else of a new one. */
static char *get_path(const char *name)
{
    g_autofree char *folder = get_folder();
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);

    for (const char *entry; entries && (entry = g_dir_read_name(entries));) {
        if (g_str_has_prefix(entry, name) && g_ascii_strcasecmp(entry + strlen(name), SUFFIX) == 0)
            return g_build_filename(folder, entry, NULL);
    }
    return g_strconcat(folder, G_DIR_SEPARATOR_S, name, SUFFIX, NULL);
}

/* A profile has groups of its own. */
static gboolean is_key(const SgSetting *setting)
{
    return setting->kind == SG_SETTING_CHOICE || setting->kind == SG_SETTING_NUMBER;
}

static int compare_names(gconstpointer a, gconstpointer b)
{
    g_autofree char *first = g_utf8_collate_key_for_filename(*(char *const *)a, -1);
    g_autofree char *second = g_utf8_collate_key_for_filename(*(char *const *)b, -1);
    return strcmp(first, second);
}

GStrv sg_preset_list_own(void)
{
    g_autofree char *path = get_folder();
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    GPtrArray *names = g_ptr_array_new();
    const char *entry = NULL;

    while (folder && (entry = g_dir_read_name(folder))) {
        if (*entry != '.' && has_suffix(entry) && g_utf8_validate(entry, -1, NULL))
            g_ptr_array_add(names, g_strndup(entry, strlen(entry) - strlen(SUFFIX)));
    }
    g_ptr_array_sort(names, compare_names);
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, FALSE);
}

static gboolean read_key(SgSettings *settings, GKeyFile *file, const char *key, GError **error)
{
    g_autoptr(GString) names = g_string_new("version");

    for (const SgSetting *setting = NULL; (setting = sg_setting_next(setting, SG_IN_PRESET));) {
        if (!is_key(setting))
            continue;
        if (g_str_equal(setting->name, key)) {
            g_autofree char *word = sg_key_file_get_word(file, GROUP, key, error);
            return word && sg_settings_set(settings, key, word, error);
        }
        g_string_append_printf(names, ", %s", setting->name);
    }
    g_set_error(error, SG_ERROR, SG_ERROR_SETTING, _("\"%s\" is not one of its keys, which are %s"),
                key, names->str);
    return FALSE;
}

/* Empties `file`. */
static gboolean read_file(SgSettings *settings, GKeyFile *file, GError **error)
{
    if (!sg_key_file_check_version(file, GROUP, FORMAT_VERSION, error))
        return FALSE;

    g_auto(GStrv) keys = g_key_file_get_keys(file, GROUP, NULL, NULL);
    for (char **key = keys; *key; key++) {
        if (!g_str_equal(*key, "version") && !read_key(settings, file, *key, error))
            return FALSE;
    }
    g_key_file_remove_group(file, GROUP, NULL);

    g_auto(GStrv) other_groups = g_key_file_get_groups(file, NULL);
    if (*other_groups) {
        SgProfile profile;
        if (!sg_profile_from_key_file(&profile, file, error))
            return FALSE;
        settings->profile_data = sg_profile_to_text(&profile);
    }
    return sg_settings_check(settings, error);
}

static GKeyFile *open_built_in(const char *name)
{
    for (const SgBuiltInPreset *preset = sg_built_in_presets; preset->name; preset++) {
        if (g_str_equal(preset->name, name)) {
            g_autofree char *text =
                g_strdup_printf("[" GROUP "]\nversion=%d\n%s", FORMAT_VERSION, preset->values);
            return sg_key_file_parse(text, NULL);
        }
    }
    return NULL;
}

static gboolean refuse_unknown(const char *name, GStrv own, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    g_autofree char *shown = g_filename_display_name(name);

    for (const SgBuiltInPreset *preset = sg_built_in_presets; preset->name; preset++)
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", preset->name);
    for (; *own; own++)
        g_string_append_printf(names, ", %s", *own);
    g_set_error(error, SG_ERROR, SG_ERROR_SETTING, _("There is no preset \"%s\". Choose from: %s."),
                shown, names->str);
    return FALSE;
}

gboolean sg_preset_load(SgSettings *settings, const char *name, GError **error)
{
    g_auto(GStrv) own = sg_preset_list_own();
    /* The user's come first, so that a preset built into a later release hides none of them. */
    gboolean is_own = g_strv_contains((const char *const *)own, name);
    g_autofree char *path = is_own ? get_path(name) : g_strdup(name);
    g_autoptr(GError) cause = NULL;
    g_autoptr(GKeyFile) file = NULL;
    g_auto(SgSettings) loaded;

    sg_settings_init(&loaded);
    if (is_own || has_suffix(name)) {
        file = sg_key_file_load(path, &cause);
    } else {
        file = open_built_in(name);
        if (!file)
            return refuse_unknown(name, own, error);
    }

    if (!file || !read_file(&loaded, file, &cause)) {
        g_autofree char *shown = g_filename_display_name(path);
        /* The settings' own messages are whole sentences. */
        if (g_str_has_suffix(cause->message, "."))
            cause->message[strlen(cause->message) - 1] = '\0';
        g_set_error(error, SG_ERROR, SG_ERROR_SETTING, _("The preset \"%s\" cannot be used: %s."),
                    shown, cause->message);
        return FALSE;
    }
    sg_settings_copy(settings, &loaded, SG_IN_PRESET);
    return TRUE;
}

/* What holds on every system, since presets travel. */
static gboolean is_file_name(const char *name)
{
    if (!*name || *name == '.' || strpbrk(name, FORBIDDEN_IN_NAMES) ||
        !g_utf8_validate(name, -1, NULL) || g_utf8_strlen(name, -1) > MAX_NAME_CHARACTERS)
        return FALSE;
    for (const char *c = name; *c; c++) {
        if (g_ascii_iscntrl(*c))
            return FALSE;
    }
    return TRUE;
}

/* Where names of files ignore case, saving would replace that other preset unasked. */
static gboolean is_alias_of_another(const char *name)
{
    g_auto(GStrv) own = sg_preset_list_own();
    g_autofree char *path = get_path(name);

    return !g_strv_contains((const char *const *)own, name) &&
           g_file_test(path, G_FILE_TEST_EXISTS);
}

static gboolean check_new_name(const char *name, GError **error)
{
    if (!is_file_name(name)) {
        g_set_error(error, SG_ERROR, SG_ERROR_SETTING,
                    _("A preset's name has 1 to %d characters, does not start with a dot, and "
                      "holds none of %s"),
                    MAX_NAME_CHARACTERS, FORBIDDEN_IN_NAMES);
        return FALSE;
    }
    if (g_regex_match_simple(DEVICE_NAMES, name, G_REGEX_CASELESS, 0)) {
        g_set_error(error, SG_ERROR, SG_ERROR_SETTING,
                    _("Windows reserves \"%s\" for a device. Choose another name."), name);
        return FALSE;
    }
    if (is_alias_of_another(name)) {
        g_set_error(error, SG_ERROR, SG_ERROR_SETTING,
                    _("\"%s\" differs only in case from a preset of yours. Choose another name."),
                    name);
        return FALSE;
    }
    for (const SgBuiltInPreset *preset = sg_built_in_presets; preset->name; preset++) {
        if (g_str_equal(name, preset->name) || g_str_equal(name, _(preset->label))) {
            g_set_error(error, SG_ERROR, SG_ERROR_SETTING,
                        _("\"%s\" is a built-in preset. Choose another name."), name);
            return FALSE;
        }
    }
    return TRUE;
}

static char *to_text(const SgSettings *settings, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    SgProfile profile;

    g_string_printf(text, "[" GROUP "]\nversion=%d\n", FORMAT_VERSION);
    for (const SgSetting *setting = NULL; (setting = sg_setting_next(setting, SG_IN_PRESET));) {
        if (is_key(setting)) {
            g_autofree char *value = sg_settings_get(settings, setting);
            g_string_append_printf(text, "%s=%s\n", setting->name, value);
        }
    }
    if (sg_settings_have_profile(settings)) {
        if (!sg_profile_from_settings(&profile, settings, error))
            return NULL;
        g_autofree char *groups = sg_profile_to_text(&profile);
        g_string_append_printf(text, "\n%s", groups);
    }
    return g_string_free(g_steal_pointer(&text), FALSE);
}

gboolean sg_preset_save(const SgSettings *settings, const char *name, GError **error)
{
    if (!check_new_name(name, error) || !sg_settings_check(settings, error))
        return FALSE;

    g_autofree char *folder = get_folder(), *path = get_path(name);
    g_autofree char *text = to_text(settings, error);
    /* If this fails, so does the next step, and that says why. */
    g_mkdir_with_parents(folder, 0777);
    return text && g_file_set_contents(path, text, -1, error);
}

gboolean sg_preset_delete(const char *name, GError **error)
{
    g_auto(GStrv) own = sg_preset_list_own();
    g_autofree char *path = get_path(name);

    if (!g_strv_contains((const char *const *)own, name))
        return refuse_unknown(name, own, error);
    if (g_unlink(path) == 0)
        return TRUE;
    const char *cause = g_strerror(errno);
    g_set_error(error, SG_ERROR, SG_ERROR_SETTING, _("The preset \"%s\" cannot be deleted: %s."),
                name, cause);
    return FALSE;
}
