/* Two graphs, of the noise against tone and against size. Lines show what there is, and the areas
 * below them how much of it the sliders remove. */
#include "base/i18n.h"
#include "stages/plane-math.h"
#include "ui/controls/parts.h"

#include <math.h>

#define PLOT_HEIGHT 76
#define SCALE_HEIGHT 7
#define PADDING 5
#define SIZE_SHARE 0.27 /* of the width */
#define SIZE_DOTS 5
#define AREA_OPACITY 0.22
#define RANGE_STEPS 32
#define WHITE 255.0
#define DARK_TONE 0.4 /* data that stays below this gets the whole width */

typedef struct Graph Graph;

typedef struct {
    double noise, strength;
} Sample;

struct Graph {
    const SgProfile *profile;
    const SgSettings *settings;
    Sample (*sample)(const Graph *graph, gboolean is_color, double x); /* x is from 0 to 1 */
    double last_tone;
    double first_known, last_known; /* beyond these, the noise is only assumed */
    double top_level;
    double left, top, width, height;
};

/* The two channels of colour count as one. */
static double combine(const float *channels, gboolean is_color)
{
    return is_color ? hypotf(channels[1], channels[2]) / G_SQRT2 : channels[0];
}

/* On the scale of `sigma`. */
static Sample sample_tone(const Graph *graph, gboolean is_color, double x)
{
    const SgProfile *profile = graph->profile;
    const double tone = x * graph->last_tone;
    float levels[SG_MAX_COLORS] = {0};

    for (int c = 0; c < profile->colors; c++)
        levels[c] = sg_level_at(&profile->levels, c,
                                (float)sg_tone_to_brightness(tone, profile->is_linear));
    return (Sample){WHITE * combine(levels, is_color), sg_strength_for_tone(graph->settings, tone)};
}

/* From fine to coarse. */
static Sample sample_size(const Graph *graph, gboolean is_color, double x)
{
    const SgProfile *profile = graph->profile;
    const double place = (1 - x) * (SG_SPECTRUM_POINTS - 1);
    const int i = MIN((int)place, SG_SPECTRUM_POINTS - 2);
    const float share = (float)place - (float)i, *frequencies = sg_spectrum_frequencies;
    float levels[SG_MAX_COLORS] = {0};

    for (int c = 0; c < profile->colors; c++)
        levels[c] = profile->typical_deviation[c] *
                    ((1 - share) * profile->spectrum[c][i] + share * profile->spectrum[c][i + 1]);
    return (Sample){WHITE * combine(levels, is_color),
                    sg_strength_for_frequency(graph->settings, (1 - share) * frequencies[i] +
                                                                   share * frequencies[i + 1])};
}

static double get_level(const Graph *graph, gboolean is_color, gboolean is_removed, double x)
{
    const Sample sample = graph->sample(graph, is_color, x);
    const double percent = is_color ? graph->settings->color : graph->settings->luminance;

    return sample.noise * (is_removed ? sample.strength * percent / 100 : 1);
}

/* The next of 2, 4, 6, 8, 10, 20 and so on, whose halves are round too. */
static double round_up(double value)
{
    double decade = pow(10, floor(log10(value)));
    return 2 * decade * ceil(value / (2 * decade));
}

static void choose_top_level(Graph *graph)
{
    double highest = 0.01;

    for (int i = 0; i <= RANGE_STEPS; i++) {
        for (int kind = 0; kind < 4; kind++)
            highest = MAX(highest, get_level(graph, kind / 2, kind % 2, (double)i / RANGE_STEPS));
    }
    graph->top_level = round_up(1.05 * highest);
}

static double get_known_tone(const SgProfile *profile, gboolean is_last)
{
    const SgLevels *levels = &profile->levels;
    return sg_brightness_to_tone(levels->brightness[is_last ? levels->count - 1 : 0],
                                 profile->is_linear);
}

/* The tones are those of the whole layer, even if the noise is from a dark area of it. */
static void choose_tones(Graph *graph, const SgProfile *measured)
{
    const SgProfile *profile = graph->profile;
    const double brightest =
        MAX(get_known_tone(profile, TRUE), measured ? get_known_tone(measured, TRUE) : 1);

    graph->last_tone =
        brightest > 0 && brightest < DARK_TONE ? 1.25 * brightest : MAX(brightest, 1);
    if (graph->settings->sigma == 0) {
        graph->first_known = MAX(get_known_tone(profile, FALSE), 0) / graph->last_tone;
        graph->last_known = MAX(get_known_tone(profile, TRUE), 0) / graph->last_tone;
    }
}

static void trace(cairo_t *cr, const Graph *graph, gboolean is_color, gboolean is_removed,
                  double first, double last)
{
    const int steps = MAX((int)graph->width / 2, 1);

    for (int i = 0; i <= steps; i++) {
        const double x = first + (last - first) * i / steps;
        cairo_line_to(cr, graph->left + graph->width * x,
                      graph->top + graph->height * (1 - get_level(graph, is_color, is_removed, x) /
                                                            graph->top_level));
    }
}

static void draw_curves(GtkWidget *widget, cairo_t *cr, const Graph *graph)
{
    for (int is_color = graph->profile->colors > 1; is_color >= 0; is_color--) {
        const GdkRGBA ink = sg_noise_plot_get_ink(widget, is_color);

        cairo_move_to(cr, graph->left, graph->top + graph->height);
        trace(cr, graph, is_color, TRUE, 0, 1);
        cairo_line_to(cr, graph->left + graph->width, graph->top + graph->height);
        cairo_set_source_rgba(cr, ink.red, ink.green, ink.blue, AREA_OPACITY);
        cairo_fill(cr);
        gdk_cairo_set_source_rgba(cr, &ink);
        cairo_set_line_width(cr, 0.6);
        trace(cr, graph, is_color, FALSE, 0, 1);
        cairo_stroke(cr);
        cairo_set_line_width(cr, 2);
        trace(cr, graph, is_color, FALSE, graph->first_known, graph->last_known);
        cairo_stroke(cr);
    }
}

static void draw_ramp(cairo_t *cr, const Graph *graph)
{
    cairo_pattern_t *ramp =
        cairo_pattern_create_linear(graph->left, 0, graph->left + graph->width, 0);
    double last = MIN(graph->last_tone, 1);

    cairo_pattern_add_color_stop_rgb(ramp, 0, 0, 0, 0);
    cairo_pattern_add_color_stop_rgb(ramp, last / graph->last_tone, last, last, last);
    cairo_set_source(cr, ramp);
    cairo_rectangle(cr, graph->left, graph->top + graph->height + 2, graph->width, SCALE_HEIGHT);
    cairo_fill(cr);
    cairo_pattern_destroy(ramp);
}

static void draw_dots(cairo_t *cr, const Graph *graph, const GdkRGBA *ink)
{
    gdk_cairo_set_source_rgba(cr, ink);
    for (int i = 0; i < SIZE_DOTS; i++) {
        cairo_arc(cr, graph->left + graph->width * (i + 0.5) / SIZE_DOTS,
                  graph->top + graph->height + 2 + SCALE_HEIGHT / 2.0,
                  SCALE_HEIGHT / 2.0 * (i + 1) / SIZE_DOTS, 0, 2 * G_PI);
        cairo_fill(cr);
    }
}

static PangoLayout *small_text_new(GtkWidget *widget, const char *text)
{
    PangoLayout *layout = gtk_widget_create_pango_layout(widget, text);
    g_autoptr(PangoAttrList) attributes = pango_attr_list_new();

    pango_attr_list_insert(attributes, pango_attr_scale_new(PANGO_SCALE_SMALL));
    pango_layout_set_attributes(layout, attributes);
    return layout;
}

/* Draws the levels at the left and their lines, and takes the room for them from the graph. */
static void draw_grid(GtkWidget *widget, cairo_t *cr, Graph *graph, const GdkRGBA *ink)
{
    PangoLayout *labels[3];
    int widest = 0, width = 0, height = 0;

    for (int i = 0; i < 3; i++) {
        g_autofree char *text = g_strdup_printf("%g", graph->top_level * (2 - i) / 2);
        labels[i] = small_text_new(widget, text);
        pango_layout_get_pixel_size(labels[i], &width, &height);
        widest = MAX(widest, width);
    }
    graph->left = widest + PADDING;
    graph->width -= graph->left;
    graph->top = ceil(height / 2.0);
    graph->height -= graph->top + SCALE_HEIGHT + 2;
    for (int i = 0; i < 3; i++) {
        double y = round(graph->top + graph->height * i / 2);

        pango_layout_get_pixel_size(labels[i], &width, &height);
        gdk_cairo_set_source_rgba(cr, ink);
        cairo_move_to(cr, widest - width, y - graph->top);
        pango_cairo_show_layout(cr, labels[i]);
        g_object_unref(labels[i]);
        cairo_set_source_rgba(cr, ink->red, ink->green, ink->blue, 0.2);
        cairo_rectangle(cr, graph->left, y, graph->width, 1);
        cairo_fill(cr);
    }
}

GdkRGBA sg_noise_plot_get_ink(GtkWidget *widget, gboolean is_color)
{
    GtkStyleContext *style = gtk_widget_get_style_context(widget);
    GdkRGBA ink = {0.93, 0.47, 0.13, 1};

    if (!is_color)
        gtk_style_context_get_color(style, gtk_style_context_get_state(style), &ink);
    return ink;
}

static gboolean on_draw(GtkWidget *widget, cairo_t *cr, SgEditor *editor)
{
    const int width = gtk_widget_get_allocated_width(widget);
    const GdkRGBA ink = sg_noise_plot_get_ink(widget, FALSE);
    Graph tones = {editor->state->profile,
                   &editor->settings,
                   sample_tone,
                   .last_known = 1,
                   .width = round((1 - SIZE_SHARE) * width),
                   .height = gtk_widget_get_allocated_height(widget)};
    Graph sizes = {tones.profile, tones.settings, sample_size, .last_known = 1,
                   .left = tones.width + 2 * PADDING};

    if (!tones.profile)
        return TRUE;
    choose_tones(&tones, editor->state->measured);
    choose_top_level(&tones);
    draw_grid(widget, cr, &tones, &ink);
    draw_ramp(cr, &tones);
    draw_curves(widget, cr, &tones);

    sizes.top = tones.top;
    sizes.width = width - sizes.left;
    sizes.height = tones.height;
    choose_top_level(&sizes);
    draw_dots(cr, &sizes, &ink);
    draw_curves(widget, cr, &sizes);
    return TRUE;
}

GtkWidget *sg_noise_plot_new(SgEditor *editor)
{
    GtkWidget *area = g_object_new(GTK_TYPE_DRAWING_AREA, "height-request", PLOT_HEIGHT, NULL);

    gtk_widget_set_tooltip_text(
        area, _("The lines show the noise from shadows to highlights, and on the right from fine "
                "to coarse. The areas show how much of it the sliders remove"));
    g_signal_connect(area, "draw", G_CALLBACK(on_draw), editor);
    sg_editor_watch(editor, (GHookFunc)gtk_widget_queue_draw, area);
    return area;
}
