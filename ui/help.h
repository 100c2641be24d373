/* Dialogs whose Help button and F1 open the manual. */
#pragma once

#include <libgimp/gimp.h>
#include <libgimp/gimpui.h>

/* As gimp_procedure_dialog_new(). It has the button only if the procedure has a help id. */
GtkWidget *sg_dialog_with_help_new(GimpProcedure *procedure, GimpProcedureConfig *config,
                                   const char *title);
