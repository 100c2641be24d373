/* Usage: reference check|write PAGE
 * Keeps the generated tables of docs/settings.md equal to the settings and the built-in presets. */
#include "engine/files/preset.h"

#include <stdlib.h>
#include <string.h>

static void append_values(GString *table, const SgSetting *setting)
{
    if (setting->kind == SG_SETTING_NUMBER)
        g_string_append_printf(table, "%g to %g", setting->minimum, setting->maximum);
    else if (setting->kind != SG_SETTING_CHOICE)
        g_string_append(table, setting->kind == SG_SETTING_FILE ? "A file" : "Text");
    for (const SgChoice *choice = setting->choices; choice && choice->name; choice++)
        g_string_append_printf(table, "%s`%s`", choice == setting->choices ? "" : ", ",
                               choice->name);
}

static char *make_settings_table(void)
{
    GString *table = g_string_new("| Setting | Default | Values | Meaning |\n|---|---|---|---|\n");

    for (const SgSetting *setting = NULL; (setting = sg_setting_next(setting, SG_IN_BATCH));) {
        g_string_append_printf(table, "| `%s` | ", setting->name);
        if (setting->default_text)
            g_string_append_printf(table, "`%s` ", setting->default_text);
        g_string_append(table, "| ");
        append_values(table, setting);
        g_string_append_printf(table, " | %s |\n", setting->help);
    }
    return g_string_free(table, FALSE);
}

static char *make_presets_table(void)
{
    GString *table =
        g_string_new("| Preset | Differs from the defaults in | What it does |\n|---|---|---|\n");

    for (const SgBuiltInPreset *preset = sg_built_in_presets; preset->name; preset++) {
        g_autoptr(GString) values = g_string_new(preset->values);

        g_string_replace(values, "\n", ", ", 0);
        g_string_replace(values, "=", " ", 0);
        g_string_append_printf(table, "| `%s` | %s | %s |\n", preset->name,
                               values->len ? values->str : "nothing", preset->help);
    }
    return g_string_free(table, FALSE);
}

/* Puts the table, which it takes, in place of the lines from the marker to the next empty one. */
static gboolean replace_table(GString *page, const char *marker, char *table)
{
    g_autofree char *owned = table;
    const char *start = strstr(page->str, marker), *end = start ? strstr(start, "\n\n") : NULL;

    if (!end) {
        g_printerr("The page lacks the line %s", marker);
        return FALSE;
    }
    gssize first = start - page->str + (gssize)strlen(marker);
    g_string_erase(page, first, end + 1 - page->str - first);
    g_string_insert(page, first, owned);
    return TRUE;
}

int main(int argc, char **argv)
{
    g_autofree char *old = NULL;

    if (argc != 3 || !g_file_get_contents(argv[2], &old, NULL, NULL))
        return 2;
    g_autoptr(GString) page = g_string_new(old);
    if (!replace_table(page, "<!-- Generated from engine/settings/settings.c -->\n",
                       make_settings_table()) ||
        !replace_table(page, "<!-- Generated from engine/files/preset.c -->\n",
                       make_presets_table()))
        return EXIT_FAILURE;
    if (g_str_equal(argv[1], "write"))
        return g_file_set_contents(argv[2], page->str, -1, NULL) ? EXIT_SUCCESS : EXIT_FAILURE;
    if (g_str_equal(page->str, old))
        return EXIT_SUCCESS;
    g_printerr("%s is stale. Run scripts/refresh.\n", argv[2]);
    return EXIT_FAILURE;
}
