/* Below the plot: its key, with the typical noise and the size of its specks. */
#include "base/i18n.h"
#include "ui/controls/parts.h"
#include "ui/widgets.h"

#include <math.h>

#define MOST_DECIMALS 4

typedef struct {
    SgEditor *editor;
    GtkWidget *box, *luminance, *color, *grain; /* `color` is NULL on grey */
} Legend;

/* Two digits that count in the stronger figure, also for the faint noise of linear data. */
static void set_figure(GtkWidget *label, const char *name, double level, double stronger)
{
    const int decimals = (int)CLAMP(1 - floor(log10(stronger)), 0, MOST_DECIMALS);
    const gboolean is_none = level < pow(10, -decimals) / 2;
    g_autofree char *text = g_strdup_printf("%s %.*f", name, is_none ? 0 : decimals, level);

    sg_label_update(label, text);
}

static void update(gpointer data)
{
    const Legend *legend = data;
    const SgProfile *profile = legend->editor->state->profile;

    gtk_widget_set_opacity(legend->box, profile ? 1 : 0);
    if (!profile)
        return;
    const double luminance = sg_profile_luminance_noise(profile),
                 color = sg_profile_color_noise(profile);
    g_autofree char *grain = g_strdup_printf(_("Grain %.1f px"), sg_profile_grain_px(profile));

    set_figure(legend->luminance, _("Luminance"), luminance, MAX(luminance, color));
    if (legend->color)
        set_figure(legend->color, _("Color"), color, MAX(luminance, color));
    sg_label_update(legend->grain, grain);
}

static gboolean draw_key(GtkWidget *widget, cairo_t *cr, gpointer is_color)
{
    const GdkRGBA ink = sg_noise_plot_get_ink(widget, GPOINTER_TO_INT(is_color));

    gdk_cairo_set_source_rgba(cr, &ink);
    cairo_paint(cr);
    return TRUE;
}

static GtkWidget *figure_new(void)
{
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "ellipsize", PANGO_ELLIPSIZE_START, NULL);

    gimp_label_set_attributes(GTK_LABEL(label), PANGO_ATTR_SCALE, PANGO_SCALE_SMALL, -1);
    return label;
}

/* A piece of a curve, and its figure. */
static GtkWidget *entry_new(GtkWidget *figure, gboolean is_color)
{
    GtkWidget *key = g_object_new(GTK_TYPE_DRAWING_AREA, "width-request", 12, "height-request", 2,
                                  "valign", GTK_ALIGN_CENTER, NULL);

    g_signal_connect(key, "draw", G_CALLBACK(draw_key), GINT_TO_POINTER(is_color));
    return sg_box_new(GTK_ORIENTATION_HORIZONTAL, SG_SPACING, key, figure, NULL);
}

GtkWidget *sg_noise_legend_new(SgEditor *editor)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 2 * SG_SPACING);
    Legend *legend = sg_widget_new_state(box, sizeof *legend);

    *legend = (Legend){editor, box, figure_new(), NULL, figure_new()};
    gtk_container_add(GTK_CONTAINER(box), entry_new(legend->luminance, FALSE));
    if (editor->subject.layer->format.colors > 1) {
        legend->color = figure_new();
        gtk_container_add(GTK_CONTAINER(box), entry_new(legend->color, TRUE));
    }
    gtk_box_pack_end(GTK_BOX(box), legend->grain, FALSE, FALSE, 0);
    gtk_widget_set_tooltip_text(
        box, _("The noise's typical strength, where white is 255, and the size of its specks"));
    sg_editor_watch(editor, update, legend);
    return box;
}
