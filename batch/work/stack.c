#include "batch/work/stack.h"

#include "base/error.h"
#include "base/i18n.h"
#include "batch/disk/paths.h"
#include "batch/formats/container.h"

#include <gio/gio.h>

/* The top of a stack's fingerprint. A file's own has its length there, and none is so long. */
#define STACK_SIGN G_GUINT64_CONSTANT(0xf57a000000000000)
#define SIGN_BITS G_GUINT64_CONSTANT(0xffff000000000000)

static gboolean is_stack_output(const char *path)
{
    SgFileFacts facts;

    return sg_inspect(path, FALSE, &facts, NULL) && facts.mark.own != 0 &&
           (facts.mark.source & SIGN_BITS) == STACK_SIGN;
}

gboolean sg_stack_fingerprint(GStrv frames, guint64 *fingerprint, GError **error)
{
    guint64 sum = 0;

    for (char **path = frames; *path; path++) {
        g_autofree char *shown = sg_path_display(*path);
        SgFileFacts facts;

        if (!sg_inspect(*path, FALSE, &facts, error)) {
            g_prefix_error(error, "%s: ", shown);
            return FALSE;
        }
        sum += facts.fingerprint;
    }
    *fingerprint = STACK_SIGN | ((sum ^ sum >> 32) & ~SIGN_BITS);
    return TRUE;
}

/* An earlier result beside its frames is not one of them. Results alone can be merged in turn. */
static void ignore_earlier_outputs(GPtrArray *found, const char *output)
{
    g_autoptr(GPtrArray) outputs = g_ptr_array_new();
    guint pictures = 0;

    for (guint i = 0; i < found->len; i++) {
        SgItem *item = found->pdata[i];

        pictures += item->outcome == SG_OUTCOME_NOT_TRIED;
        if (item->outcome == SG_OUTCOME_NOT_TRIED && pictures <= 2 * SG_MAX_FRAMES &&
            is_stack_output(item->input))
            g_ptr_array_add(outputs, item);
    }
    for (guint i = 0; i < outputs->len; i++) {
        SgItem *item = outputs->pdata[i];

        if (outputs->len < pictures || sg_paths_are_one_file(item->input, output))
            sg_item_settle(item, SG_OUTCOME_IGNORED, _("It is the output of an earlier run."));
    }
}

gboolean sg_stack_refuse_pages(GError **error)
{
    g_set_error_literal(error, SG_ERROR, SG_ERROR_LAYER,
                        _("It has several layers or pages. To merge those, open it in GIMP and use "
                          "Stillgrain Merge Frames."));
    return FALSE;
}

/* To its owner, a microscope's TIFF is not one frame. */
static gboolean check_lone_file(const char *path, GError **error)
{
    g_autofree char *shown = sg_path_display(path);
    SgFileFacts facts;

    if (!sg_inspect(path, FALSE, &facts, NULL) || facts.picture_count <= 1)
        return TRUE;
    sg_stack_refuse_pages(error);
    g_prefix_error(error, "%s: ", shown);
    return FALSE;
}

static gboolean check_frame(const SgItem *frame, const char *output, GError **error)
{
    g_autofree char *shown = sg_path_display(frame->input);

    if (frame->outcome == SG_OUTCOME_FAILED)
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_FAILED, "%s: %s", shown, frame->reason);
    else if (sg_paths_are_one_file(frame->input, output))
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                    _("\"%s\" is one of the frames, so it cannot be the output. Name a new file."),
                    shown);
    else
        return TRUE;
    return FALSE;
}

gboolean sg_stack_plan(SgBatchPlan *plan, const SgRequest *request, GPtrArray *found,
                       const char *output, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    SgItem *stack = sg_item_new(NULL);

    g_ptr_array_add(plan->items, stack);
    ignore_earlier_outputs(found, output);
    while (found->len > 0) {
        g_autoptr(SgItem) item = g_ptr_array_steal_index(found, 0);

        g_clear_pointer(&item->output, g_free);
        if (item->outcome == SG_OUTCOME_IGNORED) {
            g_ptr_array_add(plan->items, g_steal_pointer(&item));
            continue;
        }
        if (!check_frame(item, output, error))
            return FALSE;
        g_strv_builder_add(builder, item->input);
        stack->input_bytes += item->input_bytes;
    }
    stack->frames = g_strv_builder_end(builder);
    stack->reference = request->reference;
    stack->input = g_strdup(stack->frames[0]);
    if (g_strv_length(stack->frames) == 1 && !check_lone_file(stack->input, error))
        return FALSE;
    return sg_stack_check_count((int)g_strv_length(stack->frames), request->reference, error);
}
