/* Below the preview: what went wrong, if anything, and where and how long OK will run. */
#include "base/i18n.h"
#include "ui/filter/parts.h"
#include "ui/widgets.h"

#include <math.h>

#define MOST_MESSAGE_LINES 4
/* On GIMP itself, which keeps it from one start to the next. */
#define NO_ADVICE_PARASITE "stillgrain-no-card-advice"

typedef struct {
    SgEditor *editor;
    GtkWidget *message_row, *message, *dismiss, *summary, *advice, *silence;
    gboolean gives_advice;
} Status;

/* As coarse as the estimate is, so that it does not flicker. */
static char *describe_duration(double seconds)
{
    if (seconds < 1)
        return g_strdup(_("under a second"));
    if (seconds < 90) {
        int count = seconds < 20 ? (int)round(seconds) : 5 * (int)round(seconds / 5);
        return g_strdup_printf(
            g_dngettext(GETTEXT_PACKAGE, "about %d second", "about %d seconds", count), count);
    }
    int count = (int)round(seconds / 60);
    return g_strdup_printf(
        g_dngettext(GETTEXT_PACKAGE, "about %d minute", "about %d minutes", count), count);
}

static char *summarize(const SgEditor *editor)
{
    const SgPreviewState *state = editor->state;

    if (state->error)
        return g_strdup(_("There is no preview."));
    if (!state->profile)
        return g_strdup(_("Measuring the noise..."));
    if (!state->device.name)
        return g_strdup(_("Starting the device..."));
    if (state->expected_seconds <= 0)
        return g_strdup(state->device.name);

    g_autofree char *duration = describe_duration(state->expected_seconds);
    /* TRANSLATORS: the device's name, and a time such as "about 5 seconds" */
    return g_strdup_printf(editor->subject.selection ? _("%s: %s for the selection")
                                                     : _("%s: %s for the whole layer"),
                           state->device.name, duration);
}

/* Why no GPU is used, and what would change that. A warning names its own remedy. */
static char *advise(const SgPreviewState *state, gboolean gives_advice)
{
    const SgDeviceStatus *device = &state->device;

    if (!device->name || device->is_gpu)
        return g_strdup("");
    if (device->warn)
        return g_strdup(device->note);
    if (!gives_advice)
        return g_strdup("");
    if (!device->note)
        return g_strdup(
            _("The CPU is chosen under Advanced. Automatic uses a graphics card if it can."));
    return g_strdup_printf("%s %s", device->note,
                           _("A graphics card is much faster. Help tells which ones work."));
}

static void update(gpointer data)
{
    const Status *status = data;
    const SgEditor *editor = status->editor;
    const GError *error = editor->state->error;
    const char *message = error ? error->message : editor->message;
    g_autofree char *summary = summarize(editor),
                    *advice = advise(editor->state, status->gives_advice);

    sg_label_update(status->summary, summary);
    sg_label_update(status->advice, advice);
    sg_label_update(status->message, message ? message : "");
    gtk_widget_set_visible(status->message_row, message != NULL);
    gtk_widget_set_visible(status->dismiss, !error);
    gtk_widget_set_child_visible(status->silence, *advice && !editor->state->device.warn);
}

static void dismiss(SgEditor *editor)
{
    sg_editor_show_message(editor, NULL);
}

static GtkWidget *message_row_new(Status *status)
{
    status->message = sg_paragraph_new();
    g_object_set(status->message, "hexpand", TRUE, "selectable", TRUE, "can-focus", FALSE,
                 "ellipsize", PANGO_ELLIPSIZE_END, "lines", MOST_MESSAGE_LINES, NULL);
    gimp_label_set_attributes(GTK_LABEL(status->message), PANGO_ATTR_WEIGHT, PANGO_WEIGHT_BOLD, -1);
    status->dismiss =
        sg_icon_button_new(GTK_TYPE_BUTTON, "window-close", _("Dismiss this message"));
    gtk_widget_set_valign(status->dismiss, GTK_ALIGN_CENTER);
    g_signal_connect_swapped(status->dismiss, "clicked", G_CALLBACK(dismiss), status->editor);

    GtkWidget *row = sg_box_new(
        GTK_ORIENTATION_HORIZONTAL, SG_SPACING,
        gtk_image_new_from_icon_name(GIMP_ICON_DIALOG_WARNING, GTK_ICON_SIZE_LARGE_TOOLBAR),
        status->message, status->dismiss, NULL);
    gtk_widget_show_all(row);
    gtk_widget_set_no_show_all(row, TRUE);
    gtk_widget_set_margin_bottom(row, SG_SPACING);
    return row;
}

static void silence_advice(Status *status)
{
    GimpParasite *mark = gimp_parasite_new(NO_ADVICE_PARASITE, GIMP_PARASITE_PERSISTENT, 1, "");

    gimp_attach_parasite(mark);
    gimp_parasite_free(mark);
    status->gives_advice = FALSE;
    update(status);
}

/* The advice and its button keep their room while there is none, or the preview would jump when
 * the device has started. */
static GtkWidget *device_row_new(Status *status)
{
    g_auto(GStrv) parasites = gimp_get_parasite_list();

    status->gives_advice =
        !parasites || !g_strv_contains((const char *const *)parasites, NO_ADVICE_PARASITE);
    status->summary = sg_paragraph_new();
    status->advice = sg_remark_new();
    status->silence = sg_icon_button_new(GTK_TYPE_BUTTON, "window-close",
                                         _("Never show advice about graphics cards again"));
    g_object_set(status->silence, "valign", GTK_ALIGN_END, "relief", GTK_RELIEF_NONE, NULL);
    gtk_widget_set_hexpand(status->summary, TRUE);
    return sg_box_new(
        GTK_ORIENTATION_HORIZONTAL, SG_SPACING,
        sg_box_new(GTK_ORIENTATION_VERTICAL, 0, status->summary, status->advice, NULL),
        sg_on_click(status->silence, G_CALLBACK(silence_advice), status), NULL);
}

GtkWidget *sg_status_new(SgEditor *editor)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, 0);
    Status *status = sg_widget_new_state(box, sizeof *status);

    status->editor = editor;
    status->message_row = message_row_new(status);
    gtk_container_add(GTK_CONTAINER(box), status->message_row);
    gtk_container_add(GTK_CONTAINER(box), device_row_new(status));
    sg_editor_watch(editor, update, status);
    return box;
}
