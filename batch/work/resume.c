#include "batch/work/resume.h"

#include "batch/disk/paths.h"

#include <gio/gio.h>
#include <glib/gstdio.h>
#include <string.h>

#define FILE_NAME ".stillgrain-unfinished"

/* NULL where the marks are enough. */
static char *get_path(const SgBatchPlan *plan, const SgRequest *request)
{
    for (guint i = 0; i < plan->items->len && plan->replaces && !plan->has_one_output; i++) {
        const SgItem *item = plan->items->pdata[i];
        if (item->output && !item->is_in_place) {
            g_autofree char *folder = sg_path_make_absolute(request->output);
            return g_build_filename(folder, FILE_NAME, NULL);
        }
    }
    return NULL;
}

/* Equal for runs that do the same. */
static char *summarize(const SgRequest *request)
{
    const SgScope scope = SG_IN_BATCH | (request->reconstructs ? SG_IN_RECONSTRUCT : 0);
    g_auto(SgSettings) settings = {0};

    /* A stopped run may go on with another card. */
    sg_settings_copy(&settings, &request->settings, scope);
    g_clear_pointer(&settings.device, g_free);
    g_autofree char *key = sg_settings_key(&settings, scope);
    g_autofree char *inputs = g_strjoinv("\n", request->inputs);
    g_autofree char *all = g_strdup_printf("%d %d %d %s %s", request->is_recursive,
                                           request->format ? (int)request->format->id : 0,
                                           request->export_quality, key, inputs);
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, all, -1);
}

/* 0 if there is no such file. */
static gint64 get_written_us(const char *path)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autoptr(GFileInfo) info =
        g_file_query_info(file, "time::*", G_FILE_QUERY_INFO_NONE, NULL, NULL);

    if (!info)
        return 0;
    return (gint64)g_file_info_get_attribute_uint64(info, G_FILE_ATTRIBUTE_TIME_MODIFIED) *
               G_USEC_PER_SEC +
           g_file_info_get_attribute_uint32(info, G_FILE_ATTRIBUTE_TIME_MODIFIED_USEC);
}

gint64 sg_resume_find(const SgBatchPlan *plan, const SgRequest *request)
{
    g_autofree char *path = get_path(plan, request), *own = summarize(request), *found = NULL;

    if (!path || !g_file_get_contents(path, &found, NULL, NULL) || !g_str_has_prefix(found, own))
        return 0;
    return g_ascii_strtoll(found + strlen(own), NULL, 10);
}

gboolean sg_resume_covers(const SgBatchPlan *plan, const char *output)
{
    return plan->resumes_from_us > 0 && get_written_us(output) > plan->resumes_from_us;
}

void sg_resume_begin(const SgBatchPlan *plan, const SgRequest *request)
{
    g_autofree char *path = get_path(plan, request), *own = summarize(request);
    gint64 newest_us = 1;

    if (!path || plan->resumes_from_us > 0)
        return;
    for (guint i = 0; i < plan->items->len; i++) {
        const SgItem *item = plan->items->pdata[i];
        gint64 written_us = item->output ? get_written_us(item->output) : 0;
        newest_us = MAX(newest_us, written_us);
    }
    g_autofree char *text = g_strdup_printf("%s %" G_GINT64_FORMAT "\n", own, newest_us);
    /* If this fails, so will the outputs, and they say why. */
    g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0666, NULL);
}

void sg_resume_end(const SgBatchPlan *plan, const SgRequest *request)
{
    g_autofree char *path = get_path(plan, request);

    if (path)
        g_unlink(path);
}
