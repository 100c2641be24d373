#define _XOPEN_SOURCE 700

#include "batch/disk/descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>

#ifdef G_OS_WIN32
#include <io.h>
#include <sys/locking.h>
#define OWN_BYTES (O_BINARY | O_NOINHERIT)
#define try_lock(descriptor) _locking(descriptor, _LK_NBLCK, 1)
#else
#include <unistd.h>
#define OWN_BYTES O_CLOEXEC
/* Unlike flock(), this kind of lock reaches other machines on every network file system. */
#define try_lock(descriptor) lockf(descriptor, F_TLOCK, 0)
#endif

int sg_descriptor_open(const char *path, int flags)
{
    return g_open(path, O_RDWR | OWN_BYTES | flags, 0666);
}

SgLock sg_descriptor_try_lock(int descriptor)
{
    if (try_lock(descriptor) == 0)
        return SG_LOCK_OURS;
    return errno == EAGAIN || errno == EACCES ? SG_LOCK_TAKEN : SG_LOCK_UNSUPPORTED;
}
