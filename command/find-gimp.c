#include "command/find-gimp.h"

#include "base/i18n.h"

#include <gio/gio.h>

#ifdef G_OS_WIN32
#include <windows.h>
#define PROGRAM_SUFFIX ".exe" /* which GLib does not add to a name that holds a dot */
#else
#define PROGRAM_SUFFIX ""
#endif

#define GIMP_VARIABLE "STILLGRAIN_GIMP"
#define PLAIN_NAME "gimp-console"

static GStrv words_of(const char *program)
{
    return g_strdupv((char *[]){(char *)program, NULL});
}

#ifdef G_OS_WIN32
/* By Windows' rules, in which a backslash is a letter like any other. */
static GStrv split_command(const char *text, G_GNUC_UNUSED GError **error)
{
    g_autofree wchar_t *wide = g_utf8_to_utf16(text, -1, NULL, NULL, NULL);
    int count = 0;
    wchar_t **wide_words = CommandLineToArgvW(wide, &count);
    GStrv words = g_new0(char *, count + 1);

    for (int i = 0; i < count; i++)
        words[i] = g_utf16_to_utf8(wide_words[i], -1, NULL, NULL, NULL);
    LocalFree(wide_words);
    return words;
}

/* GIMP's installer adds nothing to the PATH, and tells Windows where it has put GIMP. */
static char *find_installation(void)
{
    const HKEY owners[] = {HKEY_CURRENT_USER, HKEY_LOCAL_MACHINE};

    for (gsize i = 0; i < G_N_ELEMENTS(owners); i++) {
        wchar_t wide[MAX_PATH];
        DWORD bytes = sizeof wide;
        if (RegGetValueW(owners[i],
                         L"Software\\Microsoft\\Windows\\CurrentVersion\\Uninstall\\GIMP-3_is1",
                         L"InstallLocation", RRF_RT_REG_SZ, NULL, wide, &bytes) == ERROR_SUCCESS) {
            g_autofree char *folder = g_utf16_to_utf8(wide, -1, NULL, NULL, NULL);
            return g_build_filename(folder, "bin", NULL);
        }
    }
    return NULL;
}
#else
static GStrv split_command(const char *text, GError **error)
{
    GStrv words = NULL;

    g_shell_parse_argv(text, NULL, &words, error);
    return words;
}

static char *find_installation(void)
{
#ifdef __APPLE__
    return g_strdup("/Applications/GIMP.app/Contents/MacOS");
#else
    return NULL;
#endif
}
#endif

/* The plain name is GIMP 2's on many systems. */
static gboolean is_gimp_3(const char *program)
{
    const char *command[] = {program, "--version", NULL};
    g_autofree char *answer = NULL;

    return g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
                        &answer, NULL, NULL, NULL) &&
           g_regex_match_simple("(?<![\\d.])3\\.\\d+\\.\\d+", answer, G_REGEX_RAW, 0);
}

/* With "" for the PATH. */
static GStrv find_in(const char *folder)
{
    static const char *const names[] = {"gimp-console-3", "gimp-console-3.2", "gimp-console-3.0",
                                        PLAIN_NAME};

    for (gsize i = 0; i < G_N_ELEMENTS(names) && folder; i++) {
        g_autofree char *name = g_strconcat(names[i], PROGRAM_SUFFIX, NULL);
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_autofree char *program = g_find_program_in_path(path);
        if (program && (!g_str_equal(names[i], PLAIN_NAME) || is_gimp_3(program)))
            return words_of(program);
    }
    return NULL;
}

static GStrv find_flatpak(void)
{
    g_autofree char *flatpak = g_find_program_in_path("flatpak");
    /* The channels lie there. */
    g_autofree char *sharing = g_strconcat("--filesystem=", g_get_tmp_dir(), NULL);

    /* Without --die-with-parent, the sandbox would outlive the process that we can end. */
    return flatpak ? g_strdupv((char *[]){flatpak, "run", "--die-with-parent", sharing,
                                          "--command=gimp-console", "org.gimp.GIMP", NULL})
                   : NULL;
}

GStrv sg_find_gimp(GError **error)
{
    const char *chosen = g_getenv(GIMP_VARIABLE);

    /* A program's path needs no quotes around its spaces. */
    if (chosen && *chosen)
        return g_path_is_absolute(chosen) && g_file_test(chosen, G_FILE_TEST_IS_REGULAR)
                   ? words_of(chosen)
                   : split_command(chosen, error);

    g_autofree char *installation = find_installation();
    GStrv words = find_in("");
    if (!words)
        words = find_in(installation);
    if (!words)
        words = find_flatpak();
    if (words)
        return words;
    g_set_error(
        error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
        _("GIMP 3's gimp-console is not on the PATH. Set %s to the command that starts it."),
        GIMP_VARIABLE);
    return NULL;
}
