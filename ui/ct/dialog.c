#include "ui/ct/dialog.h"

#include "base/i18n.h"
#include "gimp/arguments.h"
#include "ui/help.h"
#include "ui/widgets.h"

#define PREVIEW_PX 512
#define SIDE_WIDTH 330
#define UPDATE_MS 50

typedef struct {
    GimpProcedureConfig *config;
    SgSliceWorker *worker;
    SgSliceState state;
    GtkWidget *dialog, *preview, *progress, *findings;
} Dialog;

static gboolean draw_preview(GtkWidget *area, cairo_t *cairo, const Dialog *dialog)
{
    const int width = gtk_widget_get_allocated_width(area);
    const int height = gtk_widget_get_allocated_height(area), side = MIN(width, height);
    cairo_surface_t *picture = dialog->state.picture;

    cairo_set_source_rgb(cairo, 0, 0, 0);
    cairo_paint(cairo);
    if (!picture || dialog->state.error)
        return TRUE;

    const double scale = (double)side / cairo_image_surface_get_width(picture);
    cairo_translate(cairo, (width - side) >> 1, (height - side) >> 1);
    cairo_scale(cairo, scale, scale);
    cairo_set_source_surface(cairo, picture, 0, 0);
    cairo_paint(cairo);
    return TRUE;
}

static char *describe(const SgSliceState *state)
{
    const SgSliceFacts *facts = &state->facts;

    if (state->error)
        return g_strdup(state->error->message);
    if (!state->picture)
        return g_strdup("");
    return g_strdup_printf(
        _("Values: %s\nAxis: column %.2f\nColumns leveled against rings: %d\n"
          "Iterations: %d, with %d subsets\nShown from %.2g to %.2g\nDevice: %s"),
        facts->is_transmission ? _("transmission") : _("attenuation"), facts->center,
        facts->leveled_columns, facts->iterations, facts->subsets, state->black, state->white,
        state->device.name);
}

static gboolean update(gpointer data)
{
    Dialog *dialog = data;
    g_auto(SgSliceState) before = dialog->state;
    g_auto(SgSettings) settings;

    sg_settings_init(&settings);
    if (sg_arguments_read(dialog->config, &settings, SG_IN_RECONSTRUCT, NULL))
        sg_slice_worker_want(dialog->worker, &settings);
    dialog->state = sg_slice_worker_get_state(dialog->worker);

    const SgSliceState *state = &dialog->state;
    g_autofree char *findings = describe(state);
    if (state->picture != before.picture || !state->error != !before.error)
        gtk_widget_queue_draw(dialog->preview);
    if (state->fraction != before.fraction || state->has_ended != before.has_ended)
        gtk_progress_bar_set_fraction(GTK_PROGRESS_BAR(dialog->progress),
                                      state->has_ended ? 0 : state->fraction);
    sg_label_update(dialog->findings, findings);
    gtk_dialog_set_response_sensitive(GTK_DIALOG(dialog->dialog), GTK_RESPONSE_OK, !state->error);
    return G_SOURCE_CONTINUE;
}

static gboolean write_automatic(GtkSpinButton *button)
{
    const gboolean is_automatic = gtk_spin_button_get_value(button) == 0;

    if (is_automatic)
        gtk_entry_set_text(GTK_ENTRY(button), _("Automatic"));
    return is_automatic;
}

static int read_automatic(GtkSpinButton *button, double *value)
{
    *value = 0;
    return g_str_equal(gtk_entry_get_text(GTK_ENTRY(button)), _("Automatic"));
}

static GtkWidget *control_new(GObject *config, const SgSetting *setting, double step)
{
    if (setting->choices)
        return gimp_prop_choice_combo_box_new(config, setting->name);

    GtkWidget *button =
        gimp_prop_spin_button_new(config, setting->name, step, 10 * step, step < 1 ? 2 : 0);
    if (g_str_equal(setting->default_text, "0")) {
        gtk_spin_button_set_numeric(GTK_SPIN_BUTTON(button), FALSE);
        g_signal_connect(button, "output", G_CALLBACK(write_automatic), NULL);
        g_signal_connect(button, "input", G_CALLBACK(read_automatic), NULL);
        write_automatic(GTK_SPIN_BUTTON(button));
    }
    return button;
}

static GtkWidget *side_new(Dialog *dialog)
{
    static const struct {
        const char *name;
        double step;
    } rows[] = {{"arc", 0.5},   {"center", 0.25}, {"values", 0},    {"iterations", 1},
                {"subsets", 1}, {"method", 0},    {"luminance", 5}, {"quality", 0}};
    g_autoptr(GtkSizeGroup) labels = gtk_size_group_new(GTK_SIZE_GROUP_HORIZONTAL);
    GtkWidget *side = gtk_box_new(GTK_ORIENTATION_VERTICAL, SG_SPACING), *remark = sg_remark_new();

    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        const SgSetting *setting = sg_setting_find(rows[i].name);
        GtkWidget *control = control_new(G_OBJECT(dialog->config), setting, rows[i].step);

        gtk_container_add(GTK_CONTAINER(side),
                          sg_labeled_row_new(_(setting->label), control, labels));
    }
    dialog->findings = sg_paragraph_new();
    g_object_set(dialog->findings, "margin-top", SG_SPACING, "vexpand", TRUE, "yalign", 0.0, NULL);
    sg_label_update(remark, _("The slice holds attenuation per pixel, so it opens dark. Colors > "
                              "Levels brightens it. It is not for diagnosis."));
    gtk_container_add(GTK_CONTAINER(side), dialog->findings);
    gtk_container_add(GTK_CONTAINER(side), remark);
    g_object_set(side, "width-request", SIDE_WIDTH, "hexpand", FALSE, NULL);
    return side;
}

gboolean sg_slice_dialog_run(GimpProcedure *procedure, GimpProcedureConfig *config,
                             SgSliceWorker *worker)
{
    gimp_ui_init(GETTEXT_PACKAGE);

    Dialog dialog = {
        config, worker,
        .dialog = sg_dialog_with_help_new(procedure, config, _("Stillgrain Reconstruct Slice")),
        .preview = gtk_drawing_area_new(), .progress = gtk_progress_bar_new()};
    GtkWidget *all = sg_box_new(
        GTK_ORIENTATION_HORIZONTAL, 2 * SG_SPACING,
        sg_box_new(GTK_ORIENTATION_VERTICAL, SG_SPACING, dialog.preview, dialog.progress, NULL),
        side_new(&dialog), NULL);

    g_object_set(dialog.preview, "expand", TRUE, "width-request", PREVIEW_PX, "height-request",
                 PREVIEW_PX, NULL);
    g_signal_connect(dialog.preview, "draw", G_CALLBACK(draw_preview), &dialog);
    gtk_container_add(GTK_CONTAINER(gtk_dialog_get_content_area(GTK_DIALOG(dialog.dialog))), all);
    gtk_widget_show_all(all);
    update(&dialog);

    const guint updates = g_timeout_add(UPDATE_MS, update, &dialog);
    const gboolean is_confirmed = gimp_procedure_dialog_run(GIMP_PROCEDURE_DIALOG(dialog.dialog));
    g_source_remove(updates);
    gtk_widget_destroy(dialog.dialog);
    gdk_display_flush(gdk_display_get_default());
    sg_slice_state_clear(&dialog.state);
    return is_confirmed;
}
