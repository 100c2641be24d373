/* What few need, folded away. */
#include "base/i18n.h"
#include "ui/controls/parts.h"
#include "ui/widgets.h"

#define SIGMA_GAMMA 2.0 /* most noise is below 10 of the 100 */

typedef struct {
    SgEditor *editor;
    GtkWidget *quality, *device;
    gboolean has_devices;
} Advanced;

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

static gboolean show_level(GtkSpinButton *slider)
{
    const gboolean is_automatic = gtk_spin_button_get_value(slider) == 0;

    if (is_automatic && !g_str_equal(gtk_entry_get_text(GTK_ENTRY(slider)), _("Automatic")))
        gtk_entry_set_text(GTK_ENTRY(slider), _("Automatic"));
    return is_automatic;
}

static int read_level(GtkSpinButton *slider, double *level)
{
    *level = 0;
    return g_str_equal(gtk_entry_get_text(GTK_ENTRY(slider)), _("Automatic"));
}

/* It shows a word for 0, which does not mean that there is no noise. */
static GtkWidget *level_slider_new(SgEditor *editor)
{
    GtkWidget *slider = sg_slider_new(editor, "sigma", 0.1, 2);

    gimp_spin_scale_set_gamma(GIMP_SPIN_SCALE(slider), SIGMA_GAMMA);
    gtk_spin_button_set_numeric(GTK_SPIN_BUTTON(slider), FALSE);
    g_object_connect(slider, "signal::output", show_level, NULL, "signal::input", read_level, NULL,
                     NULL);
    show_level(GTK_SPIN_BUTTON(slider));
    return slider;
}

GtkWidget *sg_advanced_new(SgEditor *editor, GtkSizeGroup *labels)
{
    GtkWidget *expander = gtk_expander_new_with_mnemonic(_("_Advanced"));
    Advanced *advanced = sg_widget_new_state(expander, sizeof *advanced);

    *advanced =
        (Advanced){editor, sg_choice_row_new(editor, "quality", labels), sg_combo_new(), FALSE};
    list_devices(advanced);
    g_signal_connect(advanced->device, "changed", G_CALLBACK(on_device), editor);

    GtkWidget *device =
        sg_labeled_row_new(_(sg_setting_find("device")->label), advanced->device, labels);
    GtkWidget *box = sg_box_new(GTK_ORIENTATION_VERTICAL, SG_SPACING, advanced->quality, device,
                                level_slider_new(editor), sg_profile_row_new(editor, labels), NULL);
    gtk_widget_set_tooltip_text(device,
                                _("What does the work. Automatic takes a graphics card if it "
                                  "can, and otherwise the computer's own processor"));
    gtk_widget_set_margin_top(box, SG_SPACING);
    gtk_container_add(GTK_CONTAINER(expander), box);
    /* What is hidden should hold no surprise. */
    gtk_expander_set_expanded(GTK_EXPANDER(expander), editor->settings.sigma > 0);
    gtk_widget_set_focus_on_click(expander, FALSE);
    sg_editor_watch(editor, update, advanced);
    return expander;
}
