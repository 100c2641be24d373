/* The settings' own controls. Labels, ranges and tooltips come from the settings table. */
#include "base/i18n.h"
#include "ui/parts.h"
#include "ui/widgets.h"

#define SIGMA_GAMMA 2.0 /* most noise is below 10 of the 100 */

typedef struct {
    SgEditor *editor;
    GtkWidget *quality, *device;
    gboolean has_devices;
} Advanced;

static GtkWidget *slider_new(SgEditor *editor, const char *name, double step, int digits)
{
    GtkWidget *slider =
        gimp_prop_spin_scale_new(G_OBJECT(editor->config), name, step, 10 * step, digits);

    gimp_spin_scale_set_constrain_drag(GIMP_SPIN_SCALE(slider), digits == 0);
    return slider;
}

static GtkWidget *choice_row_new(SgEditor *editor, const char *name, GtkSizeGroup *labels)
{
    const SgSetting *setting = sg_setting_find(name);
    GtkWidget *combo = gimp_prop_choice_combo_box_new(G_OBJECT(editor->config), name);
    GtkWidget *row = sg_labeled_row_new(_(setting->label), combo, labels);

    gtk_widget_set_tooltip_text(row, _(setting->help));
    return row;
}

GtkWidget *sg_front_controls_new(SgEditor *editor, GtkSizeGroup *labels)
{
    GtkWidget *color = slider_new(editor, "color", 1, 0);

    /* Greyed out, GIMP's slider looks no different. */
    gtk_widget_set_no_show_all(color, TRUE);
    gtk_widget_set_visible(color, editor->subject.layer->format.colors > 1);
    return sg_box_new(
        GTK_ORIENTATION_VERTICAL, SG_SPACING, choice_row_new(editor, "method", labels),
        slider_new(editor, "luminance", 1, 0), color, slider_new(editor, "grain", 1, 0), NULL);
}

static void list_devices(const Advanced *advanced)
{
    GtkComboBoxText *combo = GTK_COMBO_BOX_TEXT(advanced->device);
    const GArray *devices = advanced->editor->state->devices;

    gtk_combo_box_text_remove_all(combo);
    gtk_combo_box_text_append(combo, "auto", _("Automatic"));
    gtk_combo_box_text_append(combo, "cpu", _("CPU"));
    for (guint i = 0; devices && i < devices->len; i++) {
        const SgDeviceEntry *entry = &g_array_index(devices, SgDeviceEntry, i);
        g_autofree char *label = g_strdup_printf("%s (%s)", entry->name, entry->id);
        if (entry->is_card)
            gtk_combo_box_text_append(combo, entry->id, label);
    }
}

static void update(gpointer data)
{
    Advanced *advanced = data;
    const SgSettings *settings = &advanced->editor->settings;
    const char *device = settings->device && *settings->device ? settings->device : "auto";
    GtkComboBox *combo = GTK_COMBO_BOX(advanced->device);

    gtk_widget_set_sensitive(advanced->quality, settings->method != SG_METHOD_DNCNN);
    if (!advanced->has_devices && advanced->editor->state->devices) {
        advanced->has_devices = TRUE;
        list_devices(advanced);
    }
    /* A remembered card may have gone. */
    if (!gtk_combo_box_set_active_id(combo, device)) {
        gtk_combo_box_text_append(GTK_COMBO_BOX_TEXT(combo), device, device);
        gtk_combo_box_set_active_id(combo, device);
    }
}

static void on_device(GtkComboBox *combo, SgEditor *editor)
{
    if (sg_editor_is_listening(editor) && gtk_combo_box_get_active_id(combo))
        g_object_set(editor->config, "device", gtk_combo_box_get_active_id(combo), NULL);
}

GtkWidget *sg_advanced_controls_new(SgEditor *editor, GtkSizeGroup *labels)
{
    GtkWidget *expander = gtk_expander_new_with_mnemonic(_("_Advanced"));
    Advanced *advanced = sg_widget_new_state(expander, sizeof *advanced);
    GtkWidget *sigma = slider_new(editor, "sigma", 0.1, 2);

    *advanced =
        (Advanced){editor, choice_row_new(editor, "quality", labels), sg_combo_new(), FALSE};
    list_devices(advanced);
    g_signal_connect(advanced->device, "changed", G_CALLBACK(on_device), editor);
    gimp_spin_scale_set_gamma(GIMP_SPIN_SCALE(sigma), SIGMA_GAMMA);

    GtkWidget *device =
        sg_labeled_row_new(_(sg_setting_find("device")->label), advanced->device, labels);
    GtkWidget *box =
        sg_box_new(GTK_ORIENTATION_VERTICAL, SG_SPACING, advanced->quality, device, sigma, NULL);
    gtk_widget_set_tooltip_text(device,
                                _("What does the work. Automatic takes an NVIDIA card if it "
                                  "can, and otherwise the computer's own processor"));
    gtk_widget_set_margin_top(box, SG_SPACING);
    gtk_container_add(GTK_CONTAINER(expander), box);
    /* What is hidden should hold no surprise. */
    gtk_expander_set_expanded(GTK_EXPANDER(expander), editor->settings.sigma > 0);
    gtk_widget_set_focus_on_click(expander, FALSE);
    sg_editor_watch(editor, update, advanced);
    return expander;
}
