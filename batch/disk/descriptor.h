/* Files as the system's numbers, where systems differ. */
#pragma once

/* For reading and writing bytes, and not to be inherited. `flags` may be O_CREAT. As open(). */
int sg_descriptor_open(const char *path, int flags);

typedef enum {
    SG_LOCK_OURS,
    SG_LOCK_TAKEN,       /* by another process */
    SG_LOCK_UNSUPPORTED, /* by the file system */
} SgLock;

/* Does not wait. The system drops the lock when the file is closed, however the process ends. */
SgLock sg_descriptor_try_lock(int descriptor);
