#include "ui/widgets.h"

#include <libgimp/gimp.h>
#include <libgimp/gimpui.h>

#define PARAGRAPH_LEAST_CHARACTERS 20

/* In GIMP's dark theme, a button that is down looks almost like one that is up. */
static void underline_while_down(GtkWidget *button)
{
    g_autoptr(GtkCssProvider) style = gtk_css_provider_new();

    gtk_css_provider_load_from_data(
        style, "button:checked { box-shadow: inset 0 -3px " SG_ACCENT "; }", -1, NULL);
    gtk_style_context_add_provider(gtk_widget_get_style_context(button), GTK_STYLE_PROVIDER(style),
                                   GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
}

/* Where two share a mnemonic, GTK moves the focus between them instead. */
static gboolean click_without_focus(GtkButton *button, gboolean is_shared)
{
    if (!is_shared)
        gtk_button_clicked(button);
    return !is_shared;
}

GtkWidget *sg_button_new(GType type, const char *mnemonic_label, const char *tooltip)
{
    GtkWidget *button = g_object_new(type, "label", mnemonic_label, "use-underline", TRUE,
                                     "tooltip-text", tooltip, "focus-on-click", FALSE, NULL);

    underline_while_down(button);
    g_signal_connect(button, "mnemonic-activate", G_CALLBACK(click_without_focus), NULL);
    return button;
}

GtkWidget *sg_radio_button_new(GtkWidget *group, const char *mnemonic_label, const char *tooltip)
{
    GtkWidget *button = sg_button_new(GTK_TYPE_RADIO_BUTTON, mnemonic_label, tooltip);

    g_object_set(button, "draw-indicator", FALSE, "group", group, NULL);
    gtk_label_set_ellipsize(GTK_LABEL(gtk_bin_get_child(GTK_BIN(button))), PANGO_ELLIPSIZE_END);
    return button;
}

GtkWidget *sg_on_click(GtkWidget *button, GCallback action, gpointer data)
{
    g_signal_connect_swapped(button, "clicked", action, data);
    return button;
}

GtkWidget *sg_icon_button_new(GType type, const char *icon, const char *tooltip)
{
    GtkWidget *button = sg_button_new(type, NULL, tooltip);

    gtk_button_set_image(GTK_BUTTON(button),
                         gtk_image_new_from_icon_name(icon, GTK_ICON_SIZE_BUTTON));
    atk_object_set_name(gtk_widget_get_accessible(button), tooltip);
    return button;
}

GtkWidget *sg_paragraph_new(void)
{
    return g_object_new(GTK_TYPE_LABEL, "wrap", TRUE, "wrap-mode", PANGO_WRAP_WORD_CHAR, "xalign",
                        0.0, "width-chars", PARAGRAPH_LEAST_CHARACTERS, "max-width-chars",
                        PARAGRAPH_LEAST_CHARACTERS, NULL);
}

GtkWidget *sg_remark_new(void)
{
    GtkWidget *label = sg_paragraph_new();

    gimp_label_set_attributes(GTK_LABEL(label), PANGO_ATTR_SCALE, PANGO_SCALE_SMALL, -1);
    return label;
}

GtkWidget *sg_box_new(GtkOrientation orientation, int spacing, ...)
{
    GtkWidget *box = gtk_box_new(orientation, spacing), *child = NULL;
    va_list children;

    va_start(children, spacing);
    while ((child = va_arg(children, GtkWidget *)))
        gtk_container_add(GTK_CONTAINER(box), child);
    va_end(children);
    return box;
}

GtkWidget *sg_link(GtkWidget *row)
{
    gtk_style_context_add_class(gtk_widget_get_style_context(row), GTK_STYLE_CLASS_LINKED);
    return row;
}

GtkWidget *sg_labeled_row_new(const char *mnemonic_label, GtkWidget *control, GtkSizeGroup *labels)
{
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", mnemonic_label, "use-underline", TRUE,
                                    "xalign", 0.0, "mnemonic-widget", control, NULL);

    gtk_size_group_add_widget(labels, label);
    gtk_widget_set_hexpand(control, TRUE);
    gtk_widget_set_focus_on_click(control, FALSE);
    return sg_box_new(GTK_ORIENTATION_HORIZONTAL, SG_SPACING, label, control, NULL);
}

gpointer sg_widget_new_state(GtkWidget *widget, gsize bytes)
{
    gpointer state = g_malloc0(bytes);

    g_object_set_data_full(G_OBJECT(widget), "stillgrain-state", state, g_free);
    return state;
}

void sg_label_update(GtkWidget *label, const char *text)
{
    if (!g_str_equal(gtk_label_get_text(GTK_LABEL(label)), text))
        gtk_label_set_text(GTK_LABEL(label), text);
}

GtkWidget *sg_combo_new(void)
{
    GtkWidget *combo = gtk_combo_box_text_new();
    g_autoptr(GList) cells = gtk_cell_layout_get_cells(GTK_CELL_LAYOUT(combo));

    g_object_set(cells->data, "ellipsize", PANGO_ELLIPSIZE_END, NULL);
    gtk_combo_box_set_popup_fixed_width(GTK_COMBO_BOX(combo), FALSE);
    return combo;
}
