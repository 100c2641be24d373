/* stillgrain IN OUT [--setting value ...]
 * Options are checked here, because Script-Fu would run the default for a misspelt choice. */
#include "engine/profile.h"
#include "plugin/command/script.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

#define EXIT_USAGE 2

/* Takes both "--name value" and "--name=value". */
static gboolean parse_options(char **words, SgSettings *settings, GError **error)
{
    for (; *words; words++) {
        if (!g_str_has_prefix(*words, "--")) {
            g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION,
                        "\"%s\" is no option. After IN and OUT, write --setting value.", *words);
            return FALSE;
        }
        g_auto(GStrv) parts = g_strsplit(*words + strlen("--"), "=", 2);
        const char *value = parts[0] && parts[1] ? parts[1] : words[1];
        if (!sg_settings_set(settings, parts[0] ? parts[0] : "", value ? value : "", error))
            return FALSE;
        if (!value) {
            g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, "%s needs a value.",
                        *words);
            return FALSE;
        }
        if (value == words[1])
            words++;
    }
    return sg_settings_check(settings, error);
}

/* Of a file that is missing, GIMP would only say that a value is out of range. */
static gboolean check_profile(const SgSettings *settings, GError **error)
{
    SgProfile profile;
    return !settings->profile || !*settings->profile ||
           sg_profile_load(&profile, settings->profile, error);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_auto(SgSettings) settings;

    setlocale(LC_CTYPE, "");
    sg_settings_init(&settings);
    if (argc < 3) {
        g_printerr("Usage: stillgrain IN OUT [--setting value ...]\n");
        return EXIT_USAGE;
    }
    if (!parse_options(argv + 3, &settings, &error) || !check_profile(&settings, &error)) {
        g_printerr("stillgrain: %s\n", error->message);
        return EXIT_USAGE;
    }

    g_autofree char *report = sg_script_denoise_file(argv[1], argv[2], &settings, &error);
    if (!report) {
        g_autofree char *name = g_filename_display_name(argv[1]);
        g_printerr("stillgrain: %s: %s\n", name, error->message);
        return EXIT_FAILURE;
    }
    g_print("%s", report);
    return EXIT_SUCCESS;
}
