#include "batch/disk/claim.h"

#include "base/i18n.h"
#include "batch/disk/access.h"
#include "batch/disk/descriptor.h"
#include "batch/disk/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>

#define FOLDER_PREFIX ".stillgrain-"
#define FOLDER_PATTERN "^\\" FOLDER_PREFIX "[0-9a-f]{32}$"
#define LOCK_NAME "lock"
#define PAUSE_US 50000
#define MOST_PAUSES 100

struct SgClaim {
    char *output; /* NULL in a sweep */
    char *folder;
    char *lock_path;
    int lock;
    char *input;
    char *found; /* what was in the output's place at the start */
};

static gboolean fail_to_write_beside(const char *path, GError **error)
{
    int number = errno;
    g_autofree char *folder = g_path_get_dirname(path);
    errno = number;
    return sg_path_fail_to_write_in(folder, error);
}

static void delete_drafts(const SgClaim *claim)
{
    g_autoptr(GDir) folder = g_dir_open(claim->folder, 0, NULL);

    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(claim->folder, name, NULL);
        if (!g_str_equal(name, LOCK_NAME))
            g_unlink(path);
    }
}

/* Whoever gives a claim up deletes its file, perhaps just after we have opened it. */
static gboolean is_still_there(int descriptor, const char *path)
{
    struct stat opened;
    GStatBuf named;
    return fstat(descriptor, &opened) == 0 && g_stat(path, &named) == 0 &&
           opened.st_ino == named.st_ino;
}

/* Returns the locked file's descriptor, or -1. */
static int take_lock(const char *folder, int mode, const char *path, GError **error)
{
    if (g_mkdir(folder, mode) != 0 && errno != EEXIST) {
        fail_to_write_beside(folder, error);
        return -1;
    }
    int descriptor = sg_descriptor_open(path, O_CREAT);
    if (descriptor < 0 && errno != ENOENT) {
        fail_to_write_beside(folder, error);
        g_rmdir(folder);
        return -1;
    }
    if (descriptor >= 0) {
        /* On a file system without locks, one run alone is fine. */
        if (sg_descriptor_try_lock(descriptor) != SG_LOCK_TAKEN && is_still_there(descriptor, path))
            return descriptor;
        g_close(descriptor, NULL);
    }
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_BUSY, _("Another run is writing it."));
    return -1;
}

static SgClaim *claim_folder(const char *parent, const char *name, int mode, GError **error)
{
    g_autofree char *folder = g_build_filename(parent, name, NULL);
    g_autofree char *lock_path = g_build_filename(folder, LOCK_NAME, NULL);
    int lock = take_lock(folder, mode, lock_path, error);
    if (lock < 0)
        return NULL;

    sg_path_hide(folder);
    SgClaim *claim = g_new(SgClaim, 1);
    *claim = (SgClaim){
        .folder = g_steal_pointer(&folder), .lock_path = g_steal_pointer(&lock_path), .lock = lock};
    delete_drafts(claim);
    return claim;
}

/* Changes whenever the file is replaced or written to. NULL if there is none. */
static char *describe_state(const char *path)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autoptr(GFileInfo) info =
        g_file_query_info(file, G_FILE_ATTRIBUTE_ETAG_VALUE "," G_FILE_ATTRIBUTE_STANDARD_SIZE,
                          G_FILE_QUERY_INFO_NOFOLLOW_SYMLINKS, NULL, NULL);
    return info ? g_strdup_printf("%s %" G_GOFFSET_FORMAT, g_file_info_get_etag(info),
                                  g_file_info_get_size(info))
                : NULL;
}

SgClaim *sg_claim_new(const char *input, const char *output, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(output);
    g_autofree char *base = g_path_get_basename(output);
    /* Of a fixed length, since the output's name may be as long as names can be. */
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_MD5, base, -1);
    g_autofree char *name = g_strconcat(FOLDER_PREFIX, digest, NULL);

    if (g_mkdir_with_parents(parent, 0777) != 0) {
        fail_to_write_beside(output, error);
        return NULL;
    }
    SgClaim *claim = claim_folder(parent, name, sg_access_get_folder_mode(input), error);
    if (claim) {
        claim->input = g_strdup(input);
        claim->output = g_strdup(output);
        claim->found = describe_state(output);
    }
    return claim;
}

void sg_claim_free(SgClaim *claim)
{
    delete_drafts(claim);
    /* While it is locked, but for Windows, which deletes no file that anyone has open. */
    gboolean is_deleted = g_unlink(claim->lock_path) == 0;
    g_close(claim->lock, NULL);
    if (!is_deleted)
        g_unlink(claim->lock_path);
    g_rmdir(claim->folder);
    g_free(claim->input);
    g_free(claim->output);
    g_free(claim->found);
    g_free(claim->folder);
    g_free(claim->lock_path);
    g_free(claim);
}

char *sg_claim_name_draft(const SgClaim *claim, const char *extension)
{
    /* The exporter of a killed run may still be writing its own. */
    g_autofree char *name = g_strdup_printf("draft-%08x%s", g_random_int(), extension);
    return g_build_filename(claim->folder, name, NULL);
}

gboolean sg_claim_check_space(const SgClaim *claim, GError **error)
{
    static const char block[16384];
    g_autofree char *path = sg_claim_name_draft(claim, "");
    FILE *probe = g_fopen(path, "wb");
    gboolean is_written = probe && fwrite(block, sizeof block, 1, probe) == 1;

    if (probe && fclose(probe) != 0)
        is_written = FALSE;
    if (!is_written)
        fail_to_write_beside(claim->output, error);
    g_unlink(path);
    return is_written;
}

/* Or a power cut could leave the new name on an empty file, which the next run would skip. */
static gboolean flush_to_disk(const char *path)
{
    int descriptor = sg_descriptor_open(path, 0);
    if (descriptor < 0)
        return FALSE;
    gboolean is_flushed = g_fsync(descriptor) == 0 || errno == EINVAL || errno == ENOTSUP;
    return g_close(descriptor, NULL) && is_flushed;
}

/* Windows renames no file that is open, and its virus scanners and indexer open each new one. */
static gboolean rename_patiently(const char *from, const char *to)
{
#ifdef G_OS_WIN32
    for (int i = 0; i < MOST_PAUSES; i++, g_usleep(PAUSE_US)) {
        if (g_rename(from, to) == 0)
            return TRUE;
        if (errno != EACCES)
            return FALSE;
    }
#endif
    return g_rename(from, to) == 0;
}

gboolean sg_claim_publish(const SgClaim *claim, const char *draft, GError **error)
{
    if (!flush_to_disk(draft))
        return fail_to_write_beside(claim->output, error);

    g_autofree char *state = describe_state(claim->output);
    if (g_strcmp0(state, claim->found) != 0) {
        g_set_error_literal(
            error, G_IO_ERROR, G_IO_ERROR_WRONG_ETAG,
            _("Another program wrote to its output meanwhile. That file is left as it is."));
        return FALSE;
    }
    sg_access_pass_on(claim->input, state ? claim->output : NULL, draft);
    return rename_patiently(draft, claim->output) || fail_to_write_beside(claim->output, error);
}

void sg_claim_sweep(const char *folder)
{
    g_autoptr(GDir) names = g_dir_open(folder, 0, NULL);

    for (const char *name; names && (name = g_dir_read_name(names));) {
        if (!g_str_has_prefix(name, FOLDER_PREFIX) ||
            !g_regex_match_simple(FOLDER_PATTERN, name, G_REGEX_RAW, 0))
            continue;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        SgClaim *claim = g_file_test(path, G_FILE_TEST_IS_SYMLINK)
                             ? NULL
                             : claim_folder(folder, name, 0700, NULL);
        if (claim)
            sg_claim_free(claim);
    }
}

void sg_claim_await_end(const char *output)
{
    for (int i = 0; i < MOST_PAUSES; i++, g_usleep(PAUSE_US)) {
        g_autoptr(GError) error = NULL;
        g_autoptr(SgClaim) claim = sg_claim_new(output, output, &error);
        if (!g_error_matches(error, G_IO_ERROR, G_IO_ERROR_BUSY))
            return;
    }
}
