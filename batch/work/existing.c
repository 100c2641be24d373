#include "batch/work/existing.h"

#include "base/i18n.h"
#include "batch/disk/paths.h"
#include "batch/formats/container.h"
#include "batch/work/resume.h"
#include "batch/work/stack.h"

#include <glib/gstdio.h>
#include <unistd.h>

static SgVerdict settle(SgItem *item, SgOutcome outcome, const char *reason)
{
    sg_item_settle(item, outcome, "%s", reason);
    return SG_VERDICT_SETTLED;
}

static SgVerdict skip(SgItem *item)
{
    return settle(item, SG_OUTCOME_SKIPPED,
                  _("Its output exists. Set \"existing\" to \"replace\" to write it again."));
}

static SgVerdict refuse(SgItem *item)
{
    g_autofree char *output = sg_path_display(item->output);

    if (item->output_is_input)
        return settle(item, SG_OUTCOME_FAILED, _("Its output would overwrite another input."));
    sg_item_settle(item, SG_OUTCOME_FAILED,
                   _("\"%s\" exists, and is not its output. Choose another place, or set "
                     "\"existing\" to \"replace\"."),
                   output);
    return SG_VERDICT_SETTLED;
}

static SgVerdict replace(SgItem *item)
{
    if (g_access(item->output, W_OK) != 0)
        return settle(item, SG_OUTCOME_FAILED, _("Its output exists, and is write-protected."));
    return SG_VERDICT_WRITE;
}

guint64 sg_existing_mark_sinogram(guint64 fingerprint)
{
    return ~fingerprint;
}

static SgVerdict judge_in_place(const SgBatchPlan *plan, SgItem *item)
{
    SgFileFacts facts;

    if (plan->reconstructs)
        return settle(item, SG_OUTCOME_FAILED,
                      _("Its slice would overwrite it. Choose another output."));
    if (sg_inspect(item->input, FALSE, &facts, NULL) && sg_facts_are_as_marked(&facts))
        return settle(item, SG_OUTCOME_SKIPPED,
                      _("It is denoised already. To denoise it again, write it to another file."));
    if (!plan->replaces && !plan->has_one_output)
        return settle(item, SG_OUTCOME_FAILED,
                      _("It would overwrite itself. Choose another output folder, or set "
                        "\"existing\" to \"replace\"."));
    return replace(item);
}

static SgVerdict judge_other_file(const SgBatchPlan *plan, SgItem *item)
{
    g_autoptr(GError) error = NULL;
    SgFileFacts input, output;

    if (plan->replaces && !item->output_is_input && !sg_resume_covers(plan, item->output))
        return replace(item);
    if (item->frames ? !sg_stack_fingerprint(item->frames, &input.fingerprint, &error)
                     : !sg_inspect(item->input, FALSE, &input, &error))
        return settle(item, SG_OUTCOME_FAILED, error->message);
    gboolean is_picture = sg_inspect(item->output, FALSE, &output, NULL) && output.format;
    gboolean is_marked = is_picture && output.mark.own != 0;
    gboolean is_ours =
        is_marked &&
        output.mark.source ==
            (plan->reconstructs ? sg_existing_mark_sinogram(input.fingerprint) : input.fingerprint);

    if (plan->replaces && is_ours && sg_resume_covers(plan, item->output))
        return settle(item, SG_OUTCOME_SKIPPED,
                      _("The run that was stopped has written its output."));
    if (plan->replaces)
        return is_ours || !item->output_is_input ? replace(item) : refuse(item);
    if (!is_ours)
        return is_picture && !is_marked && !plan->reconstructs && !item->frames &&
                       output.fingerprint != input.fingerprint
                   ? SG_VERDICT_UNMARKED
                   : refuse(item);
    if (!plan->has_one_output)
        return skip(item);
    if (!sg_facts_are_as_marked(&output))
        return settle(item, SG_OUTCOME_FAILED,
                      _("Its output has been edited since. Set \"existing\" to \"replace\" to "
                        "write it again."));
    return replace(item);
}

SgVerdict sg_existing_judge(const SgBatchPlan *plan, SgItem *item)
{
    const SgItem *maker = item->maker;
    SgFileFacts facts;

    if (maker && (maker->outcome == SG_OUTCOME_SKIPPED || maker->outcome == SG_OUTCOME_DENOISED))
        return settle(item, SG_OUTCOME_IGNORED, _("It is the output of another input."));
    if (item->may_be_output && sg_inspect(item->input, FALSE, &facts, NULL) && facts.mark.own != 0)
        return settle(item, SG_OUTCOME_IGNORED, _("It is the output of an earlier run."));
    if (!sg_path_is_taken(item->output))
        return SG_VERDICT_WRITE;
    /* Only now does it show whether the output's file system tells the two names apart. */
    if (item->twin && sg_paths_are_one_file(item->output, item->twin->output)) {
        sg_batch_plan_fail_as_clash(item, item->twin);
        return SG_VERDICT_SETTLED;
    }
    if (!g_file_test(item->output, G_FILE_TEST_IS_REGULAR))
        return settle(item, SG_OUTCOME_FAILED, _("Its output exists, and is not a file."));
    return item->is_in_place ? judge_in_place(plan, item) : judge_other_file(plan, item);
}

gboolean sg_existing_screen(const SgBatchPlan *plan, SgItem *item)
{
    const SgItem *awaited = item->maker ? item->maker : item->twin;
    return (awaited && awaited->outcome == SG_OUTCOME_NOT_TRIED) ||
           sg_existing_judge(plan, item) != SG_VERDICT_SETTLED;
}

/* A likeness is no proof, so such a file is never replaced. */
void sg_existing_settle_unmarked(SgItem *item, gboolean looks_denoised)
{
    if (looks_denoised)
        settle(item, SG_OUTCOME_SKIPPED,
               _("A file that looks like its output exists. Set \"existing\" to \"replace\" to "
                 "write it again."));
    else
        refuse(item);
}
