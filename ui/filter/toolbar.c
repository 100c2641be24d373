/* Above the preview: which view it shows, and how large. */
#include "base/i18n.h"
#include "ui/filter/parts.h"
#include "ui/widgets.h"

static const struct {
    const char *label, *tooltip;
} modes[] = {
    [SG_VIEW_RESULT] = {N_("Resul_t"), N_("What OK will give")},
    [SG_VIEW_SPLIT] = {N_("_Before/After"), N_("The original beside the result. Drag the line "
                                               "between them, or press Shift+Left or Shift+Right")},
    [SG_VIEW_REMOVED] = {N_("Remo_ved"),
                         N_("Only what is taken away, amplified. If you can make out "
                            "the subject here, detail is being lost")},
    [SG_VIEW_METHODS] = {N_("_Four Methods"),
                         N_("All methods side by side. Click one to choose it")},
    [SG_VIEW_NOISE_MAP] = {N_("Noise Map"),
                           N_("Where the layer has more noise than elsewhere, and where less")},
};

typedef struct {
    SgEditor *editor;
    GtkWidget *modes[G_N_ELEMENTS(modes)];
    GtkWidget *zoom;
    double zoom_before_map;
} Toolbar;

/* The map opens on the whole layer. */
static void set_mode(Toolbar *toolbar, SgViewMode mode)
{
    SgView *view = &toolbar->editor->view;

    if (mode == SG_VIEW_NOISE_MAP) {
        toolbar->zoom_before_map = view->port.zoom;
        view->port.zoom = 0;
    } else if (view->mode == SG_VIEW_NOISE_MAP && view->port.zoom == 0) {
        view->port.zoom = toolbar->zoom_before_map;
    }
    view->mode = mode;
}

static void on_mode(GtkToggleButton *button, Toolbar *toolbar)
{
    for (gsize i = 0; i < G_N_ELEMENTS(modes); i++) {
        if (toolbar->modes[i] == GTK_WIDGET(button) && gtk_toggle_button_get_active(button))
            set_mode(toolbar, (SgViewMode)i);
    }
    sg_editor_announce(toolbar->editor);
}

static void on_original(GtkWidget *button, GtkStateFlags old, SgEditor *editor)
{
    gboolean is_down = (gtk_widget_get_state_flags(button) & GTK_STATE_FLAG_ACTIVE) != 0;

    if (is_down == ((old & GTK_STATE_FLAG_ACTIVE) != 0))
        return;
    editor->view.shows_original = is_down;
    sg_editor_announce(editor);
}

static void on_stretch(GtkToggleButton *button, SgEditor *editor)
{
    editor->view.is_stretched = gtk_toggle_button_get_active(button);
    sg_editor_announce(editor);
}

static void step_zoom(SgEditor *editor, gboolean is_inwards)
{
    SgViewport *port = &editor->view.port;

    sg_viewport_step_zoom(port, is_inwards, sg_viewport_get_middle(port));
    sg_editor_announce(editor);
}

static void zoom_in(SgEditor *editor)
{
    step_zoom(editor, TRUE);
}

static void zoom_out(SgEditor *editor)
{
    step_zoom(editor, FALSE);
}

static void zoom_to_pixels(SgEditor *editor)
{
    editor->view.port.zoom = 1;
    sg_editor_announce(editor);
}

static void zoom_to_fit(SgEditor *editor)
{
    editor->view.port.zoom = 0;
    sg_editor_announce(editor);
}

static GtkWidget *zoom_buttons_new(Toolbar *toolbar)
{
    const GType type = GTK_TYPE_BUTTON;
    SgEditor *editor = toolbar->editor;

    toolbar->zoom = sg_button_new(type, "", _("Go to 100%, where noise is best judged (1)"));
    gtk_label_set_width_chars(GTK_LABEL(gtk_bin_get_child(GTK_BIN(toolbar->zoom))), 6);
    return sg_link(sg_box_new(
        GTK_ORIENTATION_HORIZONTAL, 0,
        sg_on_click(sg_icon_button_new(type, "zoom-out", _("Zoom out (-)")), G_CALLBACK(zoom_out),
                    editor),
        sg_on_click(toolbar->zoom, G_CALLBACK(zoom_to_pixels), editor),
        sg_on_click(sg_icon_button_new(type, "zoom-in", _("Zoom in (+)")), G_CALLBACK(zoom_in),
                    editor),
        sg_on_click(sg_icon_button_new(type, "zoom-fit-best", _("Show the whole layer (0)")),
                    G_CALLBACK(zoom_to_fit), editor),
        NULL));
}

static GtkWidget *mode_buttons_new(Toolbar *toolbar)
{
    GtkWidget *row = sg_link(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0));

    for (gsize i = 0; i < G_N_ELEMENTS(modes); i++) {
        const gboolean shows_frames = i == SG_VIEW_NOISE_MAP && toolbar->editor->target.merged;
        GtkWidget *button = sg_radio_button_new(
            toolbar->modes[0], shows_frames ? _("Frames Used") : _(modes[i].label),
            shows_frames
                ? _("Where few frames counted, because something moved or they do not reach there")
                : _(modes[i].tooltip));

        gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(button), i == toolbar->editor->view.mode);
        gtk_container_add(GTK_CONTAINER(row), button);
        toolbar->modes[i] = button;
    }
    for (gsize i = 0; i < G_N_ELEMENTS(modes); i++)
        g_signal_connect(toolbar->modes[i], "toggled", G_CALLBACK(on_mode), toolbar);
    return row;
}

static void update(gpointer data)
{
    const Toolbar *toolbar = data;
    const double zoom = sg_viewport_get_zoom(&toolbar->editor->view.port);
    /* TRANSLATORS: a zoom factor, such as 100% */
    g_autofree char *text = g_strdup_printf(_("%.0f%%"), 100 * zoom);

    sg_label_update(gtk_bin_get_child(GTK_BIN(toolbar->zoom)), text);
}

GtkWidget *sg_toolbar_new(SgEditor *editor)
{
    GtkWidget *bar = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, SG_SPACING);
    Toolbar *toolbar = sg_widget_new_state(bar, sizeof *toolbar);
    GtkWidget *original =
        sg_button_new(GTK_TYPE_BUTTON, _("Original"),
                      _("Hold this button, or the space bar, to see the original"));
    GtkWidget *stretch =
        sg_icon_button_new(GTK_TYPE_TOGGLE_BUTTON, GIMP_ICON_TOOL_BRIGHTNESS_CONTRAST,
                           _("Brighten the preview to see into very dark data, such as a night "
                             "sky. The image itself is not brightened"));
    GtkWidget *tools = sg_box_new(GTK_ORIENTATION_HORIZONTAL, SG_SPACING, original, NULL);

    toolbar->editor = editor;
    gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(stretch), editor->view.is_stretched);
    g_signal_connect(original, "state-flags-changed", G_CALLBACK(on_original), editor);
    g_signal_connect(stretch, "toggled", G_CALLBACK(on_stretch), editor);
    gtk_container_add(GTK_CONTAINER(bar), mode_buttons_new(toolbar));
    gtk_box_pack_start(GTK_BOX(bar), tools, TRUE, TRUE, 0);
    gtk_box_pack_end(GTK_BOX(tools), zoom_buttons_new(toolbar), FALSE, FALSE, 0);
    gtk_box_pack_end(GTK_BOX(tools), stretch, FALSE, FALSE, 0);
    sg_editor_watch(editor, update, toolbar);
    return bar;
}
