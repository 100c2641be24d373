/* How the command `stillgrain` and one of its jobs, which is the plug-in in a GIMP of its own,
 * talk.
 *
 * They append lines to two files in a private folder, since on Windows a plug-in has no standard
 * streams. The command holds a lock there, which tells the job that it is still wanted. */
#pragma once

#include <glib.h>

/* Names the folder. Its number changes with the messages, as both sides can be installed apart. */
#define SG_CHANNEL_VARIABLE "STILLGRAIN_CHANNEL_3"
#define SG_CHANNEL_POLL_US 4000

/* The name of the device that a job shares with others or "", and a card's bytes or 0. */
#define SG_READY_FORMAT "(st)"

typedef enum {
    SG_MESSAGE_SETUP,    /* to the job, once: an SgSetup */
    SG_MESSAGE_READY,    /* from it, once: SG_READY_FORMAT */
    SG_MESSAGE_ORDER,    /* to it: an item to do */
    SG_MESSAGE_PROGRESS, /* from it, of that item: 0 to 1 */
    SG_MESSAGE_RESULT,   /* from it: the item, which is not tried if another run has its claim */
} SgMessageKind;

typedef struct SgChannel SgChannel;

/* The command's end. */
SgChannel *sg_channel_create(GError **error);
const char *sg_channel_get_folder(const SgChannel *channel);
void sg_channel_hang_up(SgChannel *channel);

/* The job's end. */
SgChannel *sg_channel_open(const char *folder, GError **error);
/* Also once the command has been killed, if the folder has locks. */
gboolean sg_channel_is_hung_up(const SgChannel *channel);

void sg_channel_free(SgChannel *channel);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SgChannel, sg_channel_free)

/* Takes floating data. Fails if the disk is full. */
gboolean sg_channel_send(SgChannel *channel, SgMessageKind kind, GVariant *data);

/* Does not wait, and gives NULL if no message has come. */
GVariant *sg_channel_receive(SgChannel *channel, SgMessageKind *kind);
