#include "base/i18n.h"
#include "ui/controls/parts.h"
#include "ui/widgets.h"

/* A click leaves the cursor before the number, so a digit typed next would join it. */
static void select_after_click(GtkWidget *slider, const GdkEvent *event)
{
    if (event->type == GDK_BUTTON_RELEASE && gtk_widget_has_focus(slider))
        gtk_editable_select_region(GTK_EDITABLE(slider), 0, -1);
}

GtkWidget *sg_slider_new(SgEditor *editor, const char *name, double step, int digits)
{
    GtkWidget *slider =
        gimp_prop_spin_scale_new(G_OBJECT(editor->config), name, step, 10 * step, digits);

    gimp_spin_scale_set_constrain_drag(GIMP_SPIN_SCALE(slider), digits == 0);
    g_signal_connect(slider, "event-after", G_CALLBACK(select_after_click), NULL);
    return slider;
}

GtkWidget *sg_choice_row_new(SgEditor *editor, const char *name, GtkSizeGroup *labels)
{
    const SgSetting *setting = sg_setting_find(name);
    GtkWidget *combo = gimp_prop_choice_combo_box_new(G_OBJECT(editor->config), name);
    GtkWidget *row = sg_labeled_row_new(_(setting->label), combo, labels);

    g_object_set(combo, "ellipsize", PANGO_ELLIPSIZE_END, "popup-fixed-width", FALSE, NULL);
    gtk_widget_set_tooltip_text(row, _(setting->help));
    return row;
}

GtkWidget *sg_main_settings_new(SgEditor *editor, GtkSizeGroup *labels)
{
    GtkWidget *color = sg_slider_new(editor, "color", 1, 0);

    /* Greyed out, GIMP's slider looks no different. */
    gtk_widget_set_no_show_all(color, TRUE);
    gtk_widget_set_visible(color, editor->subject.layer->format.colors > 1);
    return sg_box_new(
        GTK_ORIENTATION_VERTICAL, SG_SPACING, sg_choice_row_new(editor, "method", labels),
        sg_slider_new(editor, "luminance", 1, 0), color, sg_slider_new(editor, "grain", 1, 0),
        sg_slider_new(editor, "sharpen", 1, 0), NULL);
}
