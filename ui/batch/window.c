#include "ui/batch/window.h"

#include "base/i18n.h"
#include "batch/disk/paths.h"

#include <libgimp/gimpui.h>

struct SgBatchWindow {
    SgWatcher watcher;
    GtkWidget *dialog, *name, *bar, *log, *button;
    gboolean is_stopping;
};

/* The batch has the thread, and lends it whenever it reports. */
static void handle_events(void)
{
    while (gtk_events_pending())
        gtk_main_iteration();
}

static gboolean show(const SgItem *item, const char *text, double fraction, gpointer user_data)
{
    SgBatchWindow *window = user_data;
    g_autofree char *name = sg_path_display(item->input);

    gtk_label_set_text(GTK_LABEL(window->name), name);
    gtk_progress_bar_set_text(GTK_PROGRESS_BAR(window->bar),
                              window->is_stopping ? _("Stopping after this file") : text);
    gtk_progress_bar_set_fraction(GTK_PROGRESS_BAR(window->bar), fraction);
    handle_events();
    return !window->is_stopping;
}

static void append_line(SgBatchWindow *window, const char *line)
{
    GtkTextBuffer *buffer = gtk_text_view_get_buffer(GTK_TEXT_VIEW(window->log));
    GtkTextIter end;

    gtk_text_buffer_get_end_iter(buffer, &end);
    if (!gtk_text_iter_is_start(&end))
        gtk_text_buffer_insert(buffer, &end, "\n", -1);
    gtk_text_buffer_insert(buffer, &end, line, -1);
    gtk_text_buffer_place_cursor(buffer, &end);
    gtk_text_view_scroll_mark_onscreen(GTK_TEXT_VIEW(window->log),
                                       gtk_text_buffer_get_insert(buffer));
}

static void finish(const SgItem *item, gpointer window)
{
    if (item->outcome == SG_OUTCOME_DENOISED || item->outcome == SG_OUTCOME_FAILED) {
        g_autofree char *line = sg_report_item_to_text(item);
        append_line(window, line);
    }
}

static void stop(SgBatchWindow *window)
{
    window->is_stopping = TRUE;
    gtk_widget_set_sensitive(window->button, FALSE);
}

static GtkWidget *log_new(SgBatchWindow *window)
{
    GtkWidget *scroller = g_object_new(GTK_TYPE_SCROLLED_WINDOW, "shadow-type", GTK_SHADOW_IN,
                                       "hscrollbar-policy", GTK_POLICY_NEVER, "expand", TRUE, NULL);
    window->log = g_object_new(GTK_TYPE_TEXT_VIEW, "editable", FALSE, "cursor-visible", FALSE,
                               "wrap-mode", GTK_WRAP_WORD_CHAR, "left-margin", 6, "right-margin", 6,
                               "top-margin", 6, "bottom-margin", 6, NULL);
    gtk_container_add(GTK_CONTAINER(scroller), window->log);
    return scroller;
}

SgBatchWindow *sg_batch_window_new(void)
{
    SgBatchWindow *window = g_new0(SgBatchWindow, 1);
    GtkWidget *box = g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "spacing",
                                  6, "margin", 12, NULL);

    window->watcher = (SgWatcher){show, finish, window};
    window->dialog = gimp_dialog_new(_("Denoising Files"), "stillgrain-batch-progress", NULL, 0,
                                     NULL, NULL, NULL);
    window->button =
        gimp_dialog_add_button(GIMP_DIALOG(window->dialog), _("_Stop"), GTK_RESPONSE_CLOSE);
    window->name =
        g_object_new(GTK_TYPE_LABEL, "xalign", 0.0F, "ellipsize", PANGO_ELLIPSIZE_START, NULL);
    window->bar = g_object_new(GTK_TYPE_PROGRESS_BAR, "show-text", TRUE, NULL);
    gtk_container_add(GTK_CONTAINER(box), window->name);
    gtk_container_add(GTK_CONTAINER(box), window->bar);
    gtk_container_add(GTK_CONTAINER(box), log_new(window));
    gtk_container_add(GTK_CONTAINER(gtk_dialog_get_content_area(GTK_DIALOG(window->dialog))), box);

    g_signal_connect_swapped(window->dialog, "response", G_CALLBACK(stop), window);
    gtk_window_set_default_size(GTK_WINDOW(window->dialog), 620, 380);
    gtk_widget_show_all(window->dialog);
    handle_events();
    return window;
}

void sg_batch_window_free(SgBatchWindow *window)
{
    gtk_widget_destroy(window->dialog);
    g_free(window);
}

const SgWatcher *sg_batch_window_get_watcher(const SgBatchWindow *window)
{
    return &window->watcher;
}

static void conclude(SgBatchWindow *window, const char *title, const char *text)
{
    GtkTextBuffer *buffer = gtk_text_view_get_buffer(GTK_TEXT_VIEW(window->log));
    GtkTextIter start;

    gtk_window_set_title(GTK_WINDOW(window->dialog), title);
    gtk_widget_hide(window->bar);
    gtk_text_buffer_set_text(buffer, text, -1);
    /* The log may still be on its way to the cursor. */
    gtk_text_buffer_get_start_iter(buffer, &start);
    gtk_text_buffer_place_cursor(buffer, &start);
    gtk_text_view_scroll_mark_onscreen(GTK_TEXT_VIEW(window->log),
                                       gtk_text_buffer_get_insert(buffer));
    gtk_button_set_label(GTK_BUTTON(window->button), _("_Close"));
    gtk_widget_set_sensitive(window->button, TRUE);
    gtk_widget_grab_focus(window->button);
    gimp_dialog_run(GIMP_DIALOG(window->dialog));
}

void sg_batch_window_show_report(SgBatchWindow *window, const SgReport *report)
{
    g_autofree char *counts = sg_report_tell_counts(report);
    g_autofree char *details = sg_report_tell_details(report);

    gtk_label_set_text(GTK_LABEL(window->name), counts);
    gimp_label_set_attributes(GTK_LABEL(window->name), PANGO_ATTR_WEIGHT, PANGO_WEIGHT_BOLD, -1);
    conclude(window, sg_report_is_success(report) ? _("Batch Done") : _("Batch Incomplete"),
             details);
}

void sg_batch_window_show_refusal(SgBatchWindow *window, const char *message)
{
    gtk_widget_hide(window->name);
    conclude(window, _("Batch Not Started"), message);
}
