#include "batch/stack.h"

#include "base/i18n.h"
#include "batch/disk/paths.h"
#include "batch/output.h"
#include "batch/work/stack.h"
#include "gimp/apply.h"
#include "gimp/stack/frames.h"

/* GIMP holds them all, and swaps what its memory has no room for. */
typedef struct {
    SgPicture pictures[SG_MAX_FRAMES];
    SgFrames *frames;
} Loaded;

static void loaded_free(Loaded *loaded)
{
    g_clear_pointer(&loaded->frames, sg_frames_free);
    for (int i = 0; i < SG_MAX_FRAMES; i++)
        sg_picture_clear(&loaded->pictures[i]);
    g_free(loaded);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Loaded, loaded_free)

static gboolean load_frame(Loaded *loaded, SgItem *item, int index, int depth, const SgClaim *claim,
                           GError **error)
{
    SgPicture *picture = &loaded->pictures[index];
    g_autofree char *name = sg_path_display(item->frames[index]);

    *picture = (SgPicture){item->frames[index], .depth = depth};
    if (!sg_output_load_input(picture, item, claim, error))
        return FALSE;
    if (picture->layers->len == 1)
        return sg_frames_add(loaded->frames, sg_picture_get_base(picture), name, error);
    return sg_stack_refuse_pages(error);
}

static GVariant *describe_frame(const char *path, const SgFrameReport *report)
{
    /* These names are public. */
    static const char *const outcomes[] = {[SG_FATE_REFERENCE] = "reference",
                                           [SG_FATE_MERGED] = "merged",
                                           [SG_FATE_UNRELATED] = "unrelated",
                                           [SG_FATE_SHAKEN] = "shaken",
                                           [SG_FATE_COPY] = "copy"};
    g_autofree char *input = g_utf8_make_valid(path, -1);

    return g_variant_new_parsed("{'input': <%s>, 'outcome': <%s>, 'shift-x': <%d>, 'shift-y': "
                                "<%d>, 'turn': <%d>, 'used': <%d>}",
                                input, outcomes[report->fate], report->shift_x, report->shift_y,
                                report->turn_degrees, report->used);
}

static void tell_of_frames(SgItem *item, const SgFrames *frames, const SgMerged *merged)
{
    GVariantBuilder list = G_VARIANT_BUILDER_INIT(G_VARIANT_TYPE("aa{sv}"));

    for (int i = 0; i < frames->count; i++) {
        g_autofree char *note = sg_merged_explain(merged, frames->frames, i);

        if (note)
            sg_item_note(item, "%s", note);
        g_variant_builder_add_value(&list, describe_frame(item->frames[i], &merged->frames[i]));
    }
    item->frame_reports = g_variant_ref_sink(g_variant_builder_end(&list));
    item->reference = merged->reference + 1;
}

static gboolean render(SgLane *lane, SgItem *item, const SgFrames *frames, const SgMerged *merged,
                       GError **error)
{
    const SgSettings *settings = sg_lane_get_settings(lane);
    GimpDrawable *layer = frames->drawables[merged->reference];
    g_autoptr(GeglBuffer) shadow = gimp_drawable_get_shadow_buffer(layer);
    SgProfile profile;

    if (!sg_merged_obtain_profile(merged, &profile, settings, error) ||
        !sg_frames_render(frames, merged, settings, sg_lane_get_device(lane), shadow, error))
        return FALSE;
    item->luminance_noise = sg_profile_luminance_noise(&profile);
    item->color_noise = sg_profile_color_noise(&profile);
    g_clear_object(&shadow);
    if (!sg_apply_commit(layer, (SgRect){0, 0, merged->original.width, merged->original.height},
                         error))
        return FALSE;
    gimp_drawable_free_shadow(layer);
    return TRUE;
}

gboolean sg_stack_merge_files(SgLane *lane, SgItem *item, SgPicture *picture, const SgClaim *claim,
                              GError **error)
{
    const SgSettings *settings = sg_lane_get_settings(lane);
    g_autoptr(Loaded) loaded = g_new0(Loaded, 1);
    guint64 fingerprint = 0;

    loaded->frames = sg_frames_new();
    for (int i = 0; item->frames[i]; i++) {
        if (!load_frame(loaded, item, i, (int)settings->depth, claim, error)) {
            item->reference = i + 1;
            return FALSE;
        }
    }
    if (!sg_stack_fingerprint(item->frames, &fingerprint, error))
        return FALSE;
    gimp_progress_init(_("Merging the frames"));

    const SgStackJob job = sg_frames_get_job(loaded->frames, item->reference, settings);
    g_autoptr(SgMerged) merged = sg_stack_merge(sg_lane_get_device(lane), &job, error);
    const gboolean is_done = merged && render(lane, item, loaded->frames, merged, error);
    sg_lane_review_device(lane, item);
    if (!is_done)
        return FALSE;
    tell_of_frames(item, loaded->frames, merged);
    *picture = loaded->pictures[merged->reference];
    picture->facts.fingerprint = fingerprint;
    loaded->pictures[merged->reference] = (SgPicture){0};
    return TRUE;
}
