/* The noise that is being removed, where that knowledge comes from, and the ways to change it. */
#include "base/i18n.h"
#include "gimp/own-noise.h"
#include "ui/controls/parts.h"
#include "ui/widgets.h"

typedef struct {
    SgEditor *editor;
    GtkWidget *source, *automatic, *mark, *doubt;
} Panel;

static char *describe_source(const SgSettings *settings)
{
    static const char *const origins[] = {[SG_NOISE_OF_SERIES] = N_("From a preset"),
                                          [SG_NOISE_OF_LAYER] = N_("Stored with the filter"),
                                          [SG_NOISE_OF_AREA] = N_("From a marked area")};

    if (settings->profile_data && *settings->profile_data)
        return g_strdup(_(origins[sg_own_noise_get_origin(settings->profile_data)]));
    if (sg_settings_have_profile(settings))
        return g_filename_display_basename(settings->profile);
    return g_strdup(settings->sigma > 0 ? _("Set under Advanced") : _("Measured automatically"));
}

static gboolean rests_on_no_even_area(const SgEditor *editor)
{
    const SgSettings *settings = &editor->settings;
    const gboolean is_of_layer =
        sg_settings_have_profile(settings)
            ? sg_own_noise_get_origin(settings->profile_data) == SG_NOISE_OF_LAYER
            : settings->sigma == 0;

    return is_of_layer && editor->state->measured && editor->state->measured->lacks_even_area;
}

static void update(gpointer data)
{
    const Panel *panel = data;
    const SgEditor *editor = panel->editor;
    g_autofree char *source = describe_source(&editor->settings);

    sg_label_update(panel->source, source);
    gtk_widget_set_visible(panel->doubt, rests_on_no_even_area(editor));
    gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(panel->automatic),
                                 !editor->view.is_marking && editor->settings.sigma == 0 &&
                                     !sg_settings_have_profile(&editor->settings));
    gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(panel->mark), editor->view.is_marking);
}

static void measure_layer(Panel *panel)
{
    if (!sg_editor_is_listening(panel->editor))
        return;
    panel->editor->view.is_marking = FALSE;
    sg_editor_set_profile(panel->editor, NULL, NULL);
}

static void toggle_marking(Panel *panel)
{
    panel->editor->view.is_marking = gtk_toggle_button_get_active(GTK_TOGGLE_BUTTON(panel->mark));
    sg_editor_announce(panel->editor);
}

static GtkWidget *buttons_new(Panel *panel)
{
    panel->automatic = sg_button_new(GTK_TYPE_TOGGLE_BUTTON, _("_Whole Layer"),
                                     _("Measure the noise automatically, all over the layer"));
    panel->mark = sg_button_new(GTK_TYPE_TOGGLE_BUTTON, _("Mar_k Area"),
                                _("Measure the noise in an area that you mark on the preview. This "
                                  "helps where fine texture is taken for noise"));
    gtk_widget_set_hexpand(panel->automatic, TRUE);
    gtk_widget_set_hexpand(panel->mark, TRUE);
    return sg_link(sg_box_new(GTK_ORIENTATION_HORIZONTAL, 0,
                              sg_on_click(panel->automatic, G_CALLBACK(measure_layer), panel),
                              sg_on_click(panel->mark, G_CALLBACK(toggle_marking), panel), NULL));
}

GtkWidget *sg_noise_panel_new(SgEditor *editor)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_VERTICAL, SG_SPACING);
    GtkWidget *title = gtk_label_new(_("Noise"));
    Panel *panel = sg_widget_new_state(box, sizeof *panel);

    panel->editor = editor;
    panel->source = g_object_new(GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_MIDDLE,
                                 "max-width-chars", 1, "hexpand", TRUE, "xalign", 1.0, NULL);
    panel->doubt = sg_remark_new();
    sg_label_update(panel->doubt, _("No even area was found, so the noise is a rougher estimate. "
                                    "Check Removed for lost detail."));
    gtk_widget_set_no_show_all(panel->doubt, TRUE);
    gimp_label_set_attributes(GTK_LABEL(title), PANGO_ATTR_WEIGHT, PANGO_WEIGHT_BOLD, -1);
    gtk_container_add(GTK_CONTAINER(box), sg_box_new(GTK_ORIENTATION_HORIZONTAL, SG_SPACING, title,
                                                     panel->source, NULL));
    gtk_container_add(GTK_CONTAINER(box), buttons_new(panel));
    gtk_container_add(GTK_CONTAINER(box), panel->doubt);
    gtk_container_add(GTK_CONTAINER(box),
                      sg_box_new(GTK_ORIENTATION_VERTICAL, SG_SPACING / 2,
                                 sg_noise_plot_new(editor), sg_noise_legend_new(editor), NULL));
    gtk_container_add(GTK_CONTAINER(box), sg_slider_new(editor, "shadows", 1, 0));
    gtk_container_add(GTK_CONTAINER(box), sg_slider_new(editor, "highlights", 1, 0));
    gtk_container_add(GTK_CONTAINER(box), sg_slider_new(editor, "coarse", 1, 0));
    sg_editor_watch(editor, update, panel);
    return box;
}
