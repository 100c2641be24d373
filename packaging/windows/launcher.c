/* The command on Windows. Its code lies in a DLL, which needs the GLib that comes with GIMP. That
 * is on nobody's PATH, so this program finds it first, with Windows' own functions alone. */
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

#include <shellapi.h>

#define MAX_LENGTH 32768             /* of a path, and of a variable */
#define LIBGIMP L"libgimp-3.0-0.dll" /* only GIMP 3 has it */
#define COMMAND L"libstillgrain.dll"

static wchar_t folder[MAX_LENGTH], text[MAX_LENGTH];

static BOOL holds_gimp(void)
{
    return SearchPathW(folder, LIBGIMP, NULL, 0, NULL, NULL) != 0;
}

static BOOL is_beside(const wchar_t *file)
{
    wchar_t *name = NULL;

    if (!GetFullPathNameW(file, MAX_LENGTH, folder, &name) || !name)
        return FALSE;
    *name = L'\0';
    return holds_gimp();
}

/* The variable holds a program's path, or a command. */
static BOOL is_chosen(void)
{
    int count = 0;

    return GetEnvironmentVariableW(L"STILLGRAIN_GIMP", text, MAX_LENGTH) &&
           (is_beside(text) || is_beside(CommandLineToArgvW(text, &count)[0]));
}

static BOOL is_installed_for(HKEY owner)
{
    DWORD bytes = sizeof folder - sizeof L"\\bin";

    if (RegGetValueW(owner, L"Software\\Microsoft\\Windows\\CurrentVersion\\Uninstall\\GIMP-3_is1",
                     L"InstallLocation", RRF_RT_REG_SZ, NULL, folder, &bytes) != ERROR_SUCCESS)
        return FALSE;
    wcscat(folder, L"\\bin");
    return holds_gimp();
}

static BOOL is_on_path(void)
{
    const wchar_t *path = _wgetenv(L"PATH");

    return path && SearchPathW(path, LIBGIMP, NULL, MAX_LENGTH, text, NULL) && is_beside(text);
}

int main(int argc, char **argv)
{
    if (!is_chosen() && !is_installed_for(HKEY_CURRENT_USER) &&
        !is_installed_for(HKEY_LOCAL_MACHINE) && !is_on_path()) {
        fputs("stillgrain: GIMP 3 was not found. Install it, or set STILLGRAIN_GIMP to the path of "
              "its gimp-console-3.exe.\n",
              stderr);
        return EXIT_FAILURE;
    }
    /* This also keeps Windows from loading DLLs that lie in the current folder, among the photos.
     */
    SetDllDirectoryW(folder);

    HMODULE command = LoadLibraryW(COMMAND);
    FARPROC entry = command ? GetProcAddress(command, "main") : NULL;
    if (entry)
        return ((int (*)(int, char **))(void (*)(void))entry)(argc, argv);
    fprintf(stderr, "stillgrain: %ls does not load with the libraries in %ls (error %lu).\n",
            COMMAND, folder, GetLastError());
    return EXIT_FAILURE;
}
