/* Takes the place of GIMP's gimp-console.exe under Wine, and runs the Linux program that
 * SG_TEST_GIMP names, with our arguments and with Stillgrain's variables. */
#include <stdlib.h>
#include <string.h>
#include <windows.h>

#define MAX_WORDS 100

int main(int count, char **words)
{
    LONG(WINAPI * spawn)(char **command, int waits) =
        (void *)GetProcAddress(GetModuleHandleA("ntdll"), "__wine_unix_spawnvp");
    char *command[MAX_WORDS] = {"env"}, **next = command + 1;

    for (char **entry = _environ; *entry; entry++) {
        if (strstr(*entry, "STILLGRAIN_") == *entry)
            *next++ = *entry;
    }
    *next++ = getenv("SG_TEST_GIMP");
    memcpy(next, words + 1, (size_t)count * sizeof *words);
    return (int)spawn(command, TRUE);
}
