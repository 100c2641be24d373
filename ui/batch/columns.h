/* The parts of the batch dialog. Each shows and edits some of the arguments. */
#pragma once

#include <libgimp/gimpui.h>

/* Where the outputs go, and in which form. */
GtkWidget *sg_output_column_new(GimpProcedureConfig *config);

/* What the user has typed as the folder, as the argument "output" takes it. */
char *sg_output_column_get_folder(GimpProcedureConfig *config);

/* The preset and the settings. */
GtkWidget *sg_settings_column_new(GimpProcedureConfig *config);

/* What will become of each file. It lets the dialog's OK be pressed only if there is work. */
GtkWidget *sg_forecast_new(GimpProcedureConfig *config, GtkDialog *dialog);
