/* Small things that the dialog's parts build themselves from. */
#pragma once

#include <gtk/gtk.h>

#define SG_SPACING 6
#define SG_ACCENT "#2173d9" /* for what is chosen, in every theme */

/* A click or a mnemonic leaves the focus where it was, so that Space still shows the original. */
GtkWidget *sg_button_new(GType type, const char *mnemonic_label, const char *tooltip);
/* One of a linked row, of which one is down. On a narrow screen its label is shortened. `group` is
 * the row's first, or NULL for that one. */
GtkWidget *sg_radio_button_new(GtkWidget *group, const char *mnemonic_label, const char *tooltip);
/* Screen readers call it by its tooltip. */
GtkWidget *sg_icon_button_new(GType type, const char *icon, const char *tooltip);

/* Has `button` call `action(data)`, and returns it. */
GtkWidget *sg_on_click(GtkWidget *button, GCallback action, gpointer data);

/* Plain text that wraps instead of widening the window. */
GtkWidget *sg_paragraph_new(void);
/* The same in small type. */
GtkWidget *sg_remark_new(void);

/* A box with the widgets of the NULL-terminated list. In a row, those that expand share the room.
 */
GtkWidget *sg_box_new(GtkOrientation orientation, int spacing, ...) G_GNUC_NULL_TERMINATED;
/* Buttons in a row that read as one control. */
GtkWidget *sg_link(GtkWidget *row);

/* `control` with a label before it; labels in one size group line up. */
GtkWidget *sg_labeled_row_new(const char *mnemonic_label, GtkWidget *control, GtkSizeGroup *labels);

/* Zeroed memory that is freed with the widget. */
gpointer sg_widget_new_state(GtkWidget *widget, gsize bytes);

/* Sets plain text. The same text again costs no new layout of the window. */
void sg_label_update(GtkWidget *label, const char *text);

/* A GtkComboBoxText that shortens a long entry instead of widening the window. */
GtkWidget *sg_combo_new(void);
