#include "batch/serve.h"

#include "base/threads.h"
#include "batch/channel/channel.h"
#include "batch/channel/messages.h"
#include "batch/task.h"

#include <stdlib.h>

#define TELL_INTERVAL_US 50000
#define USUAL_SINOGRAM_PX 512

typedef struct {
    SgChannel *channel;
    gint64 told_us;
} Job;

/* If the command is gone, GIMP must not work on unseen. */
static void tell(const Job *job, SgMessageKind kind, GVariant *data)
{
    if (!sg_channel_send(job->channel, kind, data) ||
        (kind == SG_MESSAGE_PROGRESS && sg_channel_is_hung_up(job->channel)))
        _Exit(EXIT_FAILURE);
}

static void advance(G_GNUC_UNUSED SgItem *item, double progress, gpointer user_data)
{
    Job *job = user_data;

    if (g_get_monotonic_time() - job->told_us < TELL_INTERVAL_US)
        return;
    job->told_us = g_get_monotonic_time();
    tell(job, SG_MESSAGE_PROGRESS, g_variant_new_double(progress));
}

/* NULL once the command has hung up. */
static GVariant *await_message(const Job *job)
{
    SgMessageKind kind = SG_MESSAGE_SETUP;

    for (; !sg_channel_is_hung_up(job->channel); g_usleep(SG_CHANNEL_POLL_US)) {
        GVariant *data = sg_channel_receive(job->channel, &kind);
        if (data)
            return data;
    }
    return NULL;
}

static void follow_orders(Job *job, const SgSetup *setup)
{
    const SgSettings *settings = &setup->settings;
    const guint64 weight = setup->plan.reconstructs
                               ? sg_sinogram_weigh(USUAL_SINOGRAM_PX, USUAL_SINOGRAM_PX, settings) /
                                         USUAL_SINOGRAM_PX / USUAL_SINOGRAM_PX +
                                     1
                               : 1;
    g_autoptr(SgLane) lane = sg_lane_new(settings, settings->device, weight * setup->pixels);
    g_autoptr(SgProgress) progress = sg_progress_new(advance, job);

    /* A job that is alone loads its first file while the card starts. */
    SgDeviceStatus status = setup->shares_device ? sg_lane_get_status(lane) : (SgDeviceStatus){0};

    tell(job, SG_MESSAGE_READY,
         g_variant_new(SG_READY_FORMAT, status.name ? status.name : "", status.card_bytes));
    for (GVariant *order; (order = await_message(job)); g_variant_unref(order)) {
        g_autoptr(SgItem) item = sg_order_unpack(order);
        g_autoptr(SgTask) task = sg_task_begin(&setup->plan, item, settings, progress);

        if (task && setup->plan.reconstructs)
            sg_task_reconstruct(task, lane);
        else if (task && sg_task_denoise(task, lane))
            sg_task_export(task, setup->export_quality);
        /* Before the next call of GIMP, which ends the plug-in if GIMP has been killed. */
        tell(job, SG_MESSAGE_RESULT, sg_result_pack(item));
    }
}

gboolean sg_batch_serve(const char *folder, GError **error)
{
    g_autoptr(SgChannel) channel = sg_channel_open(folder, error);
    Job job = {channel, 0};
    g_autoptr(GVariant) data = channel ? await_message(&job) : NULL;
    SgSetup setup = {0};

    if (!data)
        return channel != NULL;
    sg_settings_init(&setup.settings);
    gboolean is_understood = sg_setup_unpack(&setup, data, error);
    if (is_understood) {
        sg_threads_limit(setup.threads);
        follow_orders(&job, &setup);
    }
    sg_settings_clear(&setup.settings);
    return is_understood;
}
