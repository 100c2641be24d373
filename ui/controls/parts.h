/* The controls beside the preview, each in the file of its name. `labels` lines up their labels. */
#pragma once

#include "ui/editor/editor.h"

GtkWidget *sg_preset_row_new(SgEditor *editor, GtkSizeGroup *labels);
GtkWidget *sg_noise_panel_new(SgEditor *editor);
GtkWidget *sg_noise_plot_new(SgEditor *editor);
GtkWidget *sg_noise_legend_new(SgEditor *editor);
GtkWidget *sg_output_row_new(SgEditor *editor);
GtkWidget *sg_advanced_new(SgEditor *editor, GtkSizeGroup *labels);
GtkWidget *sg_profile_row_new(SgEditor *editor, GtkSizeGroup *labels);

/* noise-plot.c: the ink of the curves for colour noise, or else for luminance noise. */
GdkRGBA sg_noise_plot_get_ink(GtkWidget *widget, gboolean is_color);

/* settings.c: controls whose label, range and tooltip come from the settings table. */
GtkWidget *sg_slider_new(SgEditor *editor, const char *name, double step, int digits);
GtkWidget *sg_choice_row_new(SgEditor *editor, const char *name, GtkSizeGroup *labels);
GtkWidget *sg_main_settings_new(SgEditor *editor, GtkSizeGroup *labels);
