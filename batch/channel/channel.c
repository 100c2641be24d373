#include "batch/channel/channel.h"

#include "batch/disk/descriptor.h"
#include "batch/disk/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#define LINE_TYPE "(iv)"

enum {
    LOCK,
    TO_JOB,
    FROM_JOB,
    FILE_COUNT
};
static const char *const names[FILE_COUNT] = {"lock", "to-job", "from-job"};

struct SgChannel {
    char *folder;
    int files[FILE_COUNT];
    gboolean is_job;
    GString *unread;
};

static void delete_files(const SgChannel *channel)
{
    for (int i = 0; i < FILE_COUNT; i++) {
        g_autofree char *path = g_build_filename(channel->folder, names[i], NULL);
        g_unlink(path);
    }
    g_rmdir(channel->folder);
}

static SgChannel *channel_new(const char *folder, gboolean is_job, GError **error)
{
    g_autoptr(SgChannel) channel = g_new(SgChannel, 1);

    *channel = (SgChannel){g_strdup(folder), {-1, -1, -1}, is_job, g_string_new(NULL)};
    for (int i = 0; i < FILE_COUNT; i++) {
        g_autofree char *path = g_build_filename(folder, names[i], NULL);
        channel->files[i] = sg_descriptor_open(path, is_job ? 0 : O_CREAT);
        if (channel->files[i] < 0) {
            sg_path_fail_to_write_in(folder, error);
            return NULL;
        }
    }
    return g_steal_pointer(&channel);
}

SgChannel *sg_channel_create(GError **error)
{
    g_autofree char *folder = g_dir_make_tmp("stillgrain-XXXXXX", error);
    SgChannel *channel = folder ? channel_new(folder, FALSE, error) : NULL;

    if (channel)
        sg_descriptor_try_lock(channel->files[LOCK]);
    return channel;
}

const char *sg_channel_get_folder(const SgChannel *channel)
{
    return channel->folder;
}

static void close_file(SgChannel *channel, int file)
{
    if (channel->files[file] >= 0)
        g_close(channel->files[file], NULL);
    channel->files[file] = -1;
}

/* The byte says it where there are no locks, as on some clusters' scratch disks. */
void sg_channel_hang_up(SgChannel *channel)
{
    G_GNUC_UNUSED gssize count = channel->files[LOCK] >= 0 ? write(channel->files[LOCK], "", 1) : 0;

    close_file(channel, LOCK);
}

SgChannel *sg_channel_open(const char *folder, GError **error)
{
    SgChannel *channel = channel_new(folder, TRUE, error);

    /* Open files need no names, but on Windows, and so a kill leaves nothing behind. */
    if (channel)
        delete_files(channel);
    return channel;
}

gboolean sg_channel_is_hung_up(const SgChannel *channel)
{
    return lseek(channel->files[LOCK], 0, SEEK_END) > 0 ||
           sg_descriptor_try_lock(channel->files[LOCK]) == SG_LOCK_OURS;
}

void sg_channel_free(SgChannel *channel)
{
    for (int i = 0; i < FILE_COUNT; i++)
        close_file(channel, i);
    delete_files(channel);
    g_string_free(channel->unread, TRUE);
    g_free(channel->folder);
    g_free(channel);
}

/* Not through stdio. On a signal libgimp calls exit(), which could flush a line a second time. */
gboolean sg_channel_send(SgChannel *channel, SgMessageKind kind, GVariant *data)
{
    g_autoptr(GVariant) message = g_variant_ref_sink(g_variant_new(LINE_TYPE, kind, data));
    g_autoptr(GString) line = g_variant_print_string(message, NULL, FALSE);
    int file = channel->files[channel->is_job ? FROM_JOB : TO_JOB];

    g_string_append_c(line, '\n');
    while (line->len > 0) {
        gssize count = write(file, line->str, line->len);
        if (count < 0 && errno != EINTR)
            return FALSE;
        g_string_erase(line, 0, MAX(count, 0));
    }
    return TRUE;
}

GVariant *sg_channel_receive(SgChannel *channel, SgMessageKind *kind)
{
    int file = channel->files[channel->is_job ? TO_JOB : FROM_JOB];
    GString *unread = channel->unread;
    char bytes[4096];
    GVariant *data = NULL;

    /* Wine reads no further than an end that it has once met, until the file is sought in. */
    lseek(file, 0, SEEK_CUR);
    for (gssize count; (count = read(file, bytes, sizeof bytes)) > 0;)
        g_string_append_len(unread, bytes, count);
    const char *end = strchr(unread->str, '\n');
    if (!end)
        return NULL;

    g_autoptr(GVariant) message =
        g_variant_parse(G_VARIANT_TYPE(LINE_TYPE), unread->str, end, NULL, NULL);
    g_string_erase(unread, 0, end + 1 - unread->str);
    g_variant_get(message, LINE_TYPE, kind, &data);
    return data;
}
