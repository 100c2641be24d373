/* relay PLUG_IN -gimp PROTOCOL READ_FD WRITE_FD MODE TRACE
 *
 * Lets a plug-in for Windows serve Linux's GIMP, whose pipes are our standard input and output.
 * GLib peeks into its pipes, which Wine can do only with those that it has made itself. */
#include <fcntl.h>
#include <io.h>
#include <process.h>
#include <stdio.h>
#include <windows.h>

typedef struct {
    int from, to;
} Flow;

static DWORD WINAPI copy(void *data)
{
    const Flow *flow = data;
    char bytes[65536];

    for (int count; (count = _read(flow->from, bytes, sizeof bytes)) > 0;)
        _write(flow->to, bytes, (unsigned)count);
    _close(flow->to);
    return 0;
}

/* Returns a descriptor that the plug-in inherits, in place of `end`. */
static int bequeath(int end)
{
    int copy = _dup(end);

    _close(end);
    return copy;
}

int wmain(int count, wchar_t **words)
{
    int down[2], up[2];
    wchar_t quoted[MAX_PATH], reading[16], writing[16];

    if (count != 8 || _pipe(down, 65536, _O_BINARY | _O_NOINHERIT) ||
        _pipe(up, 65536, _O_BINARY | _O_NOINHERIT))
        return 1;
    int reader = bequeath(down[0]), writer = bequeath(up[1]);
    Flow to_plug_in = {_dup(0), down[1]}, to_gimp = {up[0], _dup(1)};

    _setmode(to_plug_in.from, _O_BINARY);
    _setmode(to_gimp.to, _O_BINARY);
    _dup2(2, 1); /* what the plug-in prints must not reach GIMP's pipe */
    swprintf(quoted, ARRAYSIZE(quoted), L"\"%ls\"", words[1]);
    swprintf(reading, ARRAYSIZE(reading), L"%d", reader);
    swprintf(writing, ARRAYSIZE(writing), L"%d", writer);
    if (_wspawnl(_P_NOWAIT, words[1], quoted, words[2], words[3], reading, writing, words[6],
                 words[7], NULL) == -1) {
        perror("The plug-in does not start");
        return 1;
    }
    _close(reader);
    _close(writer);
    CreateThread(NULL, 0, copy, &to_plug_in, 0, NULL);
    return (int)copy(&to_gimp);
}
