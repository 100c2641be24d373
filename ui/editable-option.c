/* "Keep editable", and where it cannot be had, why not and what would help. */
#include "base/i18n.h"
#include "gimp/editable.h"
#include "ui/parts.h"
#include "ui/widgets.h"

typedef struct {
    SgEditor *editor;
    GtkWidget *check, *reason, *install;
} Option;

static void check_availability(Option *option)
{
    g_autofree char *reason = NULL;
    SgEditableState state = sg_editable_check(option->editor->drawable, &reason);

    gtk_widget_set_sensitive(option->check, state == SG_EDITABLE_READY);
    gtk_widget_set_visible(option->install, state == SG_EDITABLE_INSTALLABLE);
    gtk_widget_set_visible(option->reason, state != SG_EDITABLE_READY);
    sg_label_update(option->reason, reason ? reason : "");
}

/* Remembered or saved settings may ask for it where it cannot be had. */
static void update(gpointer data)
{
    const Option *option = data;
    GtkToggleButton *check = GTK_TOGGLE_BUTTON(option->check);

    if (!gtk_widget_get_sensitive(option->check))
        gtk_toggle_button_set_active(check, FALSE);
}

static void install(Option *option)
{
    g_autoptr(GError) error = NULL;

    if (sg_editable_install(&error))
        check_availability(option);
    else
        sg_editor_show_message(option->editor, error->message);
}

GtkWidget *sg_editable_option_new(SgEditor *editor)
{
    GtkWidget *check = gimp_prop_check_button_new(G_OBJECT(editor->config), "keep-editable", NULL);
    /* TRANSLATORS: only there while "Keep _editable" is greyed out, so it takes that mnemonic */
    GtkWidget *button = sg_button_new(GTK_TYPE_BUTTON, _("Install Filt_er"),
                                      _("Copy the filter to where GIMP looks for editable ones"));
    GtkWidget *reason = sg_paragraph_new();
    GtkWidget *box = sg_box_new(
        GTK_ORIENTATION_VERTICAL, 0,
        sg_box_new(GTK_ORIENTATION_HORIZONTAL, SG_SPACING, check, button, NULL), reason, NULL);
    Option *option = sg_widget_new_state(box, sizeof *option);

    *option = (Option){editor, check, reason, button};
    g_object_set(check, "hexpand", TRUE, "focus-on-click", FALSE, NULL);
    gtk_widget_set_no_show_all(button, TRUE);
    gtk_widget_set_no_show_all(reason, TRUE);
    gimp_label_set_attributes(GTK_LABEL(reason), PANGO_ATTR_SCALE, PANGO_SCALE_SMALL, -1);
    g_signal_connect_swapped(button, "clicked", G_CALLBACK(install), option);
    check_availability(option);
    sg_editor_watch(editor, update, option);
    return box;
}
