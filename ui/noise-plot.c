/* The noise's level against brightness, for luminance and colour, and the size of its grain. */
#include "base/i18n.h"
#include "stages/plane-math.h"
#include "ui/parts.h"
#include "ui/preview/noise.h"
#include "ui/widgets.h"

#include <math.h>

#define PLOT_HEIGHT 104
#define RAMP_HEIGHT 7
#define PADDING 5
#define WHITE 255.0
#define DISPLAY_GAMMA 2.2
#define DARK_TONE 0.4 /* data that stays below this gets the whole width */

static const GdkRGBA color_ink = {0.93, 0.47, 0.13, 1};

typedef struct {
    const SgProfile *profile;
    double left, top, width, height;
    double last_tone, top_level;
} Axes;

/* Across, the plot follows how bright a value looks, from 0 to 1. */
static double to_tone(const SgProfile *profile, double brightness)
{
    return pow(MAX(brightness, 0), profile->is_linear ? 1 / DISPLAY_GAMMA : 1);
}

/* On the scale of `sigma`. */
static double level_at(const SgProfile *profile, gboolean is_color, double tone)
{
    float brightness = (float)pow(tone, profile->is_linear ? DISPLAY_GAMMA : 1);
    const SgLevels *levels = &profile->levels;

    if (!is_color)
        return WHITE * sg_level_at(levels, 0, brightness);
    return WHITE * hypotf(sg_level_at(levels, 1, brightness), sg_level_at(levels, 2, brightness)) /
           G_SQRT2;
}

/* The next of 2, 4, 6, 8, 10, 20 and so on, whose halves are round too. */
static double round_up(double value)
{
    double decade = pow(10, floor(log10(value)));
    return 2 * decade * ceil(value / (2 * decade));
}

static void choose_ranges(Axes *axes)
{
    const SgProfile *profile = axes->profile;
    const SgLevels *levels = &profile->levels;
    double brightest = to_tone(profile, levels->brightness[levels->count - 1]), highest = 1e-6;

    axes->last_tone = brightest > 0 && brightest < DARK_TONE && levels->count > 1
                          ? 1.25 * brightest
                          : MAX(brightest, 1);
    for (int i = 0; i < levels->count; i++) {
        for (int is_color = 0; is_color <= (profile->colors > 1); is_color++)
            highest =
                MAX(highest, level_at(profile, is_color, to_tone(profile, levels->brightness[i])));
    }
    axes->top_level = round_up(1.05 * highest);
}

static void trace(cairo_t *cr, const Axes *axes, gboolean is_color, double first_tone,
                  double last_tone)
{
    const int steps = (int)axes->width;

    for (int i = 0; i <= steps; i++) {
        double tone = first_tone + (last_tone - first_tone) * i / MAX(steps, 1);
        cairo_line_to(cr, axes->left + axes->width * tone / axes->last_tone,
                      axes->top + axes->height * (1 - level_at(axes->profile, is_color, tone) /
                                                          axes->top_level));
    }
    cairo_stroke(cr);
}

/* Solid where the layer has such brightnesses, and thin where the level is only assumed. */
static void draw_curve(cairo_t *cr, const Axes *axes, gboolean is_color, const GdkRGBA *ink)
{
    const SgLevels *levels = &axes->profile->levels;
    gboolean is_constant = levels->count == 1;

    gdk_cairo_set_source_rgba(cr, ink);
    cairo_set_line_width(cr, is_constant ? 2 : 0.6);
    trace(cr, axes, is_color, 0, axes->last_tone);
    cairo_set_line_width(cr, 2);
    trace(cr, axes, is_color, to_tone(axes->profile, levels->brightness[0]),
          to_tone(axes->profile, levels->brightness[levels->count - 1]));
}

static void draw_ramp(cairo_t *cr, const Axes *axes)
{
    cairo_pattern_t *ramp = cairo_pattern_create_linear(axes->left, 0, axes->left + axes->width, 0);
    double last = MIN(axes->last_tone, 1);

    cairo_pattern_add_color_stop_rgb(ramp, 0, 0, 0, 0);
    cairo_pattern_add_color_stop_rgb(ramp, last / axes->last_tone, last, last, last);
    cairo_set_source(cr, ramp);
    cairo_rectangle(cr, axes->left, axes->top + axes->height + 2, axes->width, RAMP_HEIGHT);
    cairo_fill(cr);
    cairo_pattern_destroy(ramp);
}

static PangoLayout *small_text_new(GtkWidget *widget, const char *text)
{
    PangoLayout *layout = gtk_widget_create_pango_layout(widget, text);
    g_autoptr(PangoAttrList) attributes = pango_attr_list_new();

    pango_attr_list_insert(attributes, pango_attr_scale_new(PANGO_SCALE_SMALL));
    pango_layout_set_attributes(layout, attributes);
    return layout;
}

/* Draws the levels at the left and their lines, and takes the room for them from the axes. */
static void draw_grid(GtkWidget *widget, cairo_t *cr, Axes *axes, const GdkRGBA *ink)
{
    PangoLayout *labels[3];
    int widest = 0, width = 0, height = 0;

    for (int i = 0; i < 3; i++) {
        g_autofree char *text = g_strdup_printf("%g", axes->top_level * (2 - i) / 2);
        labels[i] = small_text_new(widget, text);
        pango_layout_get_pixel_size(labels[i], &width, &height);
        widest = MAX(widest, width);
    }
    axes->left = widest + PADDING;
    axes->width -= axes->left;
    axes->top = ceil(height / 2.0);
    axes->height -= axes->top + RAMP_HEIGHT + 2;
    for (int i = 0; i < 3; i++) {
        double y = round(axes->top + axes->height * i / 2);

        pango_layout_get_pixel_size(labels[i], &width, &height);
        gdk_cairo_set_source_rgba(cr, ink);
        cairo_move_to(cr, widest - width, y - axes->top);
        pango_cairo_show_layout(cr, labels[i]);
        g_object_unref(labels[i]);
        cairo_set_source_rgba(cr, ink->red, ink->green, ink->blue, 0.2);
        cairo_rectangle(cr, axes->left, y, axes->width, 1);
        cairo_fill(cr);
    }
}

static GdkRGBA get_theme_ink(GtkWidget *widget)
{
    GtkStyleContext *style = gtk_widget_get_style_context(widget);
    GdkRGBA ink;

    gtk_style_context_get_color(style, gtk_style_context_get_state(style), &ink);
    return ink;
}

static gboolean on_draw(GtkWidget *widget, cairo_t *cr, SgEditor *editor)
{
    Axes axes = {editor->state->profile, .width = gtk_widget_get_allocated_width(widget),
                 .height = gtk_widget_get_allocated_height(widget)};
    const GdkRGBA ink = get_theme_ink(widget);

    if (!axes.profile)
        return TRUE;
    choose_ranges(&axes);
    draw_grid(widget, cr, &axes, &ink);
    draw_ramp(cr, &axes);
    if (axes.profile->colors > 1)
        draw_curve(cr, &axes, TRUE, &color_ink);
    draw_curve(cr, &axes, FALSE, &ink);
    return TRUE;
}

typedef struct {
    SgEditor *editor;
    GtkWidget *area, *legend, *luminance, *color, *grain; /* `color` is NULL on grey */
} Plot;

static void set_figure(GtkWidget *label, const char *name, double level)
{
    /* Two digits that count, also for the faint noise of linear data. */
    int decimals = level > 0 ? (int)CLAMP(1 - floor(log10(level)), 0, 6) : 0;
    g_autofree char *text = g_strdup_printf("%s %.*f", name, decimals, level);

    sg_label_update(label, text);
}

static void update(gpointer data)
{
    const Plot *plot = data;
    const SgProfile *profile = plot->editor->state->profile;

    gtk_widget_queue_draw(plot->area);
    gtk_widget_set_opacity(plot->legend, profile ? 1 : 0);
    if (!profile)
        return;
    set_figure(plot->luminance, _("Luminance"), sg_profile_luminance_noise(profile));
    if (plot->color)
        set_figure(plot->color, _("Color"), sg_profile_color_noise(profile));
    g_autofree char *grain = g_strdup_printf(_("Grain %.1f px"), sg_profile_grain_px(profile));
    sg_label_update(plot->grain, grain);
}

static gboolean draw_key(GtkWidget *widget, cairo_t *cr, const GdkRGBA *own_ink)
{
    GdkRGBA ink = own_ink ? *own_ink : get_theme_ink(widget);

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

/* A piece of a curve, and its figure. `ink` is NULL for the theme's. */
static GtkWidget *legend_entry_new(GtkWidget *figure, const GdkRGBA *ink)
{
    GtkWidget *key = g_object_new(GTK_TYPE_DRAWING_AREA, "width-request", 12, "height-request", 2,
                                  "valign", GTK_ALIGN_CENTER, NULL);

    g_signal_connect(key, "draw", G_CALLBACK(draw_key), (gpointer)ink);
    return sg_box_new(GTK_ORIENTATION_HORIZONTAL, PADDING, key, figure, NULL);
}

GtkWidget *sg_noise_plot_new(SgEditor *editor)
{
    GtkWidget *area = g_object_new(GTK_TYPE_DRAWING_AREA, "height-request", PLOT_HEIGHT, NULL);
    GtkWidget *legend = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 2 * PADDING);
    GtkWidget *box = sg_box_new(GTK_ORIENTATION_VERTICAL, PADDING, area, legend, NULL);
    Plot *plot = sg_widget_new_state(box, sizeof *plot);

    *plot = (Plot){editor, area, legend, figure_new(), NULL, figure_new()};
    gtk_container_add(GTK_CONTAINER(legend), legend_entry_new(plot->luminance, NULL));
    if (editor->subject.layer->format.colors > 1) {
        plot->color = figure_new();
        gtk_container_add(GTK_CONTAINER(legend), legend_entry_new(plot->color, &color_ink));
    }
    gtk_box_pack_end(GTK_BOX(legend), plot->grain, FALSE, FALSE, 0);
    gtk_widget_set_tooltip_text(
        box, _("How strong the noise is, from shadows to highlights, where white "
               "is 255. Below are its typical strength and the size of its specks"));
    g_signal_connect(area, "draw", G_CALLBACK(on_draw), editor);
    sg_editor_watch(editor, update, plot);
    return box;
}
