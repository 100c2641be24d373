/* The dialog's list of files and folders, with its buttons. Files can also be dropped on it. */
#pragma once

#include <libgimp/gimpui.h>

/* Shows and edits the argument "inputs". */
GtkWidget *sg_input_list_new(GimpProcedureConfig *config);

/* Asks for one folder, or for several files or folders. Returns URIs; none after a cancel. */
GStrv sg_input_list_choose(GtkWidget *parent, const char *title, GtkFileChooserAction action,
                           gboolean takes_several);
