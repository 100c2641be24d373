/* The filter's preview, on the reference, with the merged frames as part of its changes. Another
 * reference is another picture, so it gets a new editor and new widgets. */
#include "ui/stack/dialog.h"

#include "base/error.h"
#include "base/i18n.h"
#include "base/text.h"
#include "gimp/arguments.h"
#include "gimp/remembered.h"
#include "ui/filter/window.h"
#include "ui/help.h"
#include "ui/stack/frame-list.h"
#include "ui/widgets.h"

#define MOST_EVENTS 20 /* at a time, so that a busy preview cannot hold up the merging */

typedef struct {
    GimpProcedureConfig *config;
    const SgFrames *frames;
    SgMerged *merged;
    SgEditor *editor;
    GtkWidget *dialog, *progress;
    SgWindowContent content;
    int chosen;   /* the index of the next reference */
    guint source; /* that will merge onto it */
    gboolean is_closing;
} Window;

/* Only the device matters yet. The editor will tell what is wrong with a remembered profile or
 * card, and neither must keep the user from getting that far. */
static SgMerged *merge(const Window *window, int reference, SgProgressFunc progress, GError **error)
{
    g_auto(SgSettings) remembered, settings;
    g_autoptr(GError) failure = NULL;

    sg_settings_init(&remembered);
    sg_settings_init(&settings);
    if (sg_arguments_read(window->config, &remembered, SG_DECIDES_DEVICE, NULL))
        sg_settings_copy(&settings, &remembered, SG_DECIDES_DEVICE);

    SgStackJob job = sg_frames_get_job(window->frames, reference, &settings);
    job.progress = progress ? progress : job.progress;
    job.user_data = (gpointer)window;
    for (;; sg_text_set(&settings.device, NULL)) {
        g_autoptr(SgDevice) device = sg_device_new(&settings, sg_stack_count_pixels(&job), error);
        SgMerged *merged = device ? sg_stack_merge(device, &job, &failure) : NULL;
        const gboolean is_of_card = g_error_matches(failure, SG_ERROR, SG_ERROR_DEVICE) ||
                                    g_error_matches(failure, SG_ERROR, SG_ERROR_NO_DRIVER) ||
                                    g_error_matches(failure, SG_ERROR, SG_ERROR_WEAK_CARD);

        if (!is_of_card || !settings.device) {
            if (failure)
                g_propagate_error(error, g_steal_pointer(&failure));
            return merged;
        }
        g_clear_error(&failure);
    }
}

static SgEditor *editor_new(const Window *window, const SgMerged *merged, GError **error)
{
    const SgTarget target = {.drawable = window->frames->drawables[merged->reference],
                             .bounds = {0, 0, merged->original.width, merged->original.height},
                             .merged = merged};

    return sg_editor_new(window->config, &target, error);
}

static void choose(int index, gpointer data);

static void fill(Window *window)
{
    window->progress = g_object_new(GTK_TYPE_PROGRESS_BAR, "show-text", TRUE, "text",
                                    _("Merging the frames"), "no-show-all", TRUE, NULL);
    window->content = sg_window_fill(
        window->dialog, window->editor,
        sg_box_new(GTK_ORIENTATION_VERTICAL, SG_SPACING, window->progress,
                   sg_frame_list_new(window->frames, window->merged, choose, window), NULL));
}

/* The view stays on the same part of the scene. */
static void show_other(Window *window, SgMerged *merged, SgEditor *editor)
{
    const SgFrameReport *moved = &window->merged->frames[merged->reference];
    const GtkOrientation orientation =
        gtk_orientable_get_orientation(GTK_ORIENTABLE(window->content.toolbar));

    editor->view = window->editor->view;
    editor->view.port.center.x += moved->shift_x;
    editor->view.port.center.y += moved->shift_y;
    sg_editor_forget_watchers(window->editor);
    g_signal_handlers_disconnect_by_data(window->dialog, window->editor); /* the canvas's keys */
    gtk_widget_destroy(window->content.all);

    SgDevice *device = sg_editor_end(window->editor);
    g_clear_pointer(&device, sg_device_free);
    sg_merged_free(window->merged);
    window->merged = merged;
    window->editor = editor;
    fill(window);
    gtk_orientable_set_orientation(GTK_ORIENTABLE(window->content.toolbar), orientation);
}

static gboolean keep_window_alive(double fraction, gpointer data)
{
    const Window *window = data;

    gtk_progress_bar_set_fraction(GTK_PROGRESS_BAR(window->progress), fraction);
    for (int i = 0; i < MOST_EVENTS && gtk_events_pending(); i++)
        gtk_main_iteration();
    return !window->is_closing;
}

static gboolean are_frames_as_they_were(const SgFrames *frames, GError **error)
{
    for (int i = 0; i < frames->count; i++) {
        GimpDrawable *drawable = frames->drawables[i];
        const SgLayer *layer = &frames->frames[i].layer;

        if (!gimp_item_is_valid(GIMP_ITEM(drawable)) ||
            gimp_drawable_get_width(drawable) != layer->width ||
            gimp_drawable_get_height(drawable) != layer->height ||
            gimp_drawable_get_format(drawable) !=
                gegl_buffer_get_format(frames->sources[i].buffer)) {
            g_set_error(error, SG_ERROR, SG_ERROR_LAYER,
                        _("\"%s\" has changed meanwhile. Close the dialog and open it again."),
                        frames->frames[i].name);
            return FALSE;
        }
    }
    return TRUE;
}

static void set_busy(const Window *window, gboolean is_busy)
{
    gtk_widget_set_visible(window->progress, is_busy);
    gtk_widget_set_sensitive(window->content.all, !is_busy);
    gtk_dialog_set_response_sensitive(GTK_DIALOG(window->dialog), GTK_RESPONSE_OK, !is_busy);
}

static gboolean merge_again(gpointer data)
{
    Window *window = data;
    g_autoptr(GError) error = NULL;

    set_busy(window, TRUE);
    g_autoptr(SgMerged) merged = are_frames_as_they_were(window->frames, &error)
                                     ? merge(window, window->chosen + 1, keep_window_alive, &error)
                                     : NULL;
    SgEditor *editor = merged ? editor_new(window, merged, &error) : NULL;
    set_busy(window, FALSE);
    if (editor)
        show_other(window, g_steal_pointer(&merged), editor);
    else
        sg_editor_show_message(window->editor, error->message);
    window->source = 0;
    return G_SOURCE_REMOVE;
}

static void choose(int index, gpointer data)
{
    Window *window = data;

    window->chosen = index;
    if (index != window->merged->reference && !window->source)
        window->source = g_idle_add(merge_again, window);
}

static void on_response(Window *window, int response)
{
    window->is_closing |= response == GTK_RESPONSE_CANCEL || response == GTK_RESPONSE_DELETE_EVENT;
}

gboolean sg_stack_dialog_run(GimpProcedure *procedure, GimpProcedureConfig *config,
                             const SgFrames *frames, SgMerged **merged, SgDevice **device,
                             GError **error)
{
    Window window = {config, .frames = frames};

    window.merged = *merged = merge(&window, 0, NULL, error);
    if (!window.merged)
        return FALSE;
    gimp_progress_end();
    sg_remembered_adapt(config,
                        &(SgTarget){.drawable = frames->drawables[window.merged->reference]},
                        GIMP_RUN_INTERACTIVE);
    gimp_ui_init(GETTEXT_PACKAGE);
    window.editor = editor_new(&window, window.merged, error);
    if (!window.editor)
        return FALSE;

    window.dialog = sg_dialog_with_help_new(procedure, config, _("Stillgrain Merge Frames"));
    fill(&window);
    sg_window_arrange(window.dialog, window.content);
    g_signal_connect_swapped(window.dialog, "response", G_CALLBACK(on_response), &window);
    const gboolean is_confirmed = gimp_procedure_dialog_run(GIMP_PROCEDURE_DIALOG(window.dialog));

    g_clear_handle_id(&window.source, g_source_remove);
    sg_editor_forget_watchers(window.editor);
    gtk_widget_destroy(window.dialog);
    gdk_display_flush(gdk_display_get_default());
    *device = sg_editor_end(window.editor);
    *merged = window.merged;
    if (is_confirmed)
        gimp_progress_init(_("Merging the frames"));
    else
        g_set_error_literal(error, SG_ERROR, SG_ERROR_CANCELLED, _("Denoising was canceled."));
    return is_confirmed;
}
