/* Rows of the batch dialog that show and edit one argument each. */
#pragma once

#include <libgimp/gimpui.h>

/* A column of them, whose labels line up. */
typedef struct {
    GObject *config;
    GtkWidget *box;
    GtkSizeGroup *labels; /* lives as long as the box */
} SgColumn;

SgColumn sg_column_new(GimpProcedureConfig *config, const char *heading);

/* With the argument's own label and help. Returns the row. */
GtkWidget *sg_column_add(SgColumn column, const char *argument, GtkWidget *control);

/* For a text or a whole number. Fill it with `values`, which are pairs of a value as text and its
 * label, and end with NULL. A value that they lack is shown as it is. */
GtkWidget *sg_column_add_choice(SgColumn column, const char *argument, const char *const *values);

/* For a number that is 0 unless the user wants to set it, which starts it at `usual`. */
void sg_column_add_optional(SgColumn column, const char *argument, const char *zero_label,
                            double usual);
