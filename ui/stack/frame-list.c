#include "ui/stack/frame-list.h"

#include "base/i18n.h"
#include "ui/widgets.h"

#include <libgimp/gimpui.h>
#include <math.h>

/* Roughly. */
#define HEAD_HEIGHT 40
#define ROW_HEIGHT 23
#define MOST_ROWS 8
#define LOW_SCREEN_ROWS 4
#define LOW_SCREEN_HEIGHT 900

enum {
    COLUMN_IS_REFERENCE,
    COLUMN_NAME,
    COLUMN_SHIFT,
    COLUMN_USED,
    COLUMN_WEIGHT,
    COLUMN_TOOLTIP, /* markup */
    COLUMN_COUNT
};

typedef struct {
    SgChooseFunc choose;
    gpointer user_data;
} Listener;

static char *describe_use(const SgFrameReport *report)
{
    static const char *const fates[] = {[SG_FATE_REFERENCE] = N_("Reference"),
                                        [SG_FATE_UNRELATED] = N_("No match"),
                                        [SG_FATE_SHAKEN] = N_("Shaken"),
                                        [SG_FATE_COPY] = N_("Duplicate")};

    return report->fate == SG_FATE_MERGED ? g_strdup_printf(_("%.0f%%"), 100 * report->used)
                                          : g_strdup(_(fates[report->fate]));
}

static char *describe(const SgFrames *frames, const SgMerged *merged, int index)
{
    const SgFrameReport *report = &merged->frames[index];
    const char *name = frames->frames[index].name;

    if (report->fate == SG_FATE_REFERENCE)
        return g_strdup_printf(
            _("The others follow \"%s\". Click a frame to make it the reference."), name);
    if (report->fate != SG_FATE_MERGED)
        return sg_merged_explain(merged, frames->frames, index);
    return g_strdup_printf(
        _("\"%s\" is shifted by %.1f pixels across and %.1f down, and turned by %.2f degrees."),
        name, report->shift_x, report->shift_y, report->turn_degrees);
}

static void add_row(GtkListStore *store, const SgFrames *frames, const SgMerged *merged, int index)
{
    const SgFrameReport *report = &merged->frames[index];
    const gboolean has_shift =
        report->fate != SG_FATE_REFERENCE && report->fate != SG_FATE_UNRELATED;
    g_autofree char *shift =
        /* TRANSLATORS: a distance in pixels */
        g_strdup_printf(_("%.1f px"), hypot(report->shift_x, report->shift_y));
    g_autofree char *use = describe_use(report), *text = describe(frames, merged, index);
    g_autofree char *tooltip = g_markup_escape_text(text, -1);

    gtk_list_store_insert_with_values(
        store, NULL, -1, COLUMN_IS_REFERENCE, index == merged->reference, COLUMN_NAME,
        frames->frames[index].name, COLUMN_SHIFT, has_shift ? shift : "", COLUMN_USED, use,
        COLUMN_WEIGHT, report->fate > SG_FATE_MERGED ? PANGO_WEIGHT_BOLD : PANGO_WEIGHT_NORMAL,
        COLUMN_TOOLTIP, tooltip, -1);
}

static void add_columns(GtkTreeView *view)
{
    GtkCellRenderer *radio = g_object_new(GTK_TYPE_CELL_RENDERER_TOGGLE, "radio", TRUE, "mode",
                                          GTK_CELL_RENDERER_MODE_INERT, NULL);
    GtkCellRenderer *name =
        g_object_new(GTK_TYPE_CELL_RENDERER_TEXT, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, NULL);
    GtkTreeViewColumn *first = gtk_tree_view_column_new_with_attributes(_("Frame"), radio, "active",
                                                                        COLUMN_IS_REFERENCE, NULL);

    gtk_cell_area_cell_set(gtk_cell_layout_get_area(GTK_CELL_LAYOUT(first)), radio, "expand", FALSE,
                           NULL);
    gtk_tree_view_column_pack_start(first, name, TRUE);
    gtk_tree_view_column_add_attribute(first, name, "text", COLUMN_NAME);
    gtk_tree_view_column_set_expand(first, TRUE);
    gtk_tree_view_append_column(view, first);
    gtk_tree_view_insert_column_with_attributes(
        view, -1, _("Shift"), g_object_new(GTK_TYPE_CELL_RENDERER_TEXT, "xalign", 1.0, NULL),
        "text", COLUMN_SHIFT, NULL);
    gtk_tree_view_insert_column_with_attributes(
        view, -1, _("Used"), g_object_new(GTK_TYPE_CELL_RENDERER_TEXT, "xalign", 1.0, NULL), "text",
        COLUMN_USED, "weight", COLUMN_WEIGHT, NULL);
}

static void on_activated(const Listener *listener, GtkTreePath *path)
{
    listener->choose(gtk_tree_path_get_indices(path)[0], listener->user_data);
}

static GtkWidget *heading_new(const SgMerged *merged, GtkWidget *view)
{
    GtkWidget *title = gtk_label_new_with_mnemonic(_("R_eference frame"));
    int used = 0;

    for (int i = 0; i < merged->count; i++)
        used += merged->frames[i].fate <= SG_FATE_MERGED;

    g_autofree char *text = g_strdup_printf(_("Merged: %d of %d"), used, merged->count);
    gimp_label_set_attributes(GTK_LABEL(title), PANGO_ATTR_WEIGHT, PANGO_WEIGHT_BOLD, -1);
    gtk_label_set_mnemonic_widget(GTK_LABEL(title), view);
    return sg_box_new(
        GTK_ORIENTATION_HORIZONTAL, SG_SPACING, title,
        g_object_new(GTK_TYPE_LABEL, "label", text, "hexpand", TRUE, "xalign", 1.0, NULL), NULL);
}

static int choose_height(int count)
{
    GdkRectangle area;

    gdk_monitor_get_workarea(gimp_get_monitor_at_pointer(), &area);
    return HEAD_HEIGHT +
           ROW_HEIGHT * MIN(count, area.height < LOW_SCREEN_HEIGHT ? LOW_SCREEN_ROWS : MOST_ROWS);
}

GtkWidget *sg_frame_list_new(const SgFrames *frames, const SgMerged *merged, SgChooseFunc choose,
                             gpointer user_data)
{
    g_autoptr(GtkListStore) store =
        gtk_list_store_new(COLUMN_COUNT, G_TYPE_BOOLEAN, G_TYPE_STRING, G_TYPE_STRING,
                           G_TYPE_STRING, G_TYPE_INT, G_TYPE_STRING);
    g_autoptr(GtkTreePath) reference = gtk_tree_path_new_from_indices(merged->reference, -1);
    GtkWidget *view =
        g_object_new(GTK_TYPE_TREE_VIEW, "model", store, "activate-on-single-click", TRUE,
                     "enable-search", FALSE, "tooltip-column", COLUMN_TOOLTIP, NULL);
    GtkWidget *scrolled =
        g_object_new(GTK_TYPE_SCROLLED_WINDOW, "hscrollbar-policy", GTK_POLICY_NEVER, "shadow-type",
                     GTK_SHADOW_IN, "overlay-scrolling", FALSE, "min-content-height",
                     choose_height(frames->count), NULL);
    Listener *listener = sg_widget_new_state(view, sizeof *listener);

    *listener = (Listener){choose, user_data};
    for (int i = 0; i < frames->count; i++)
        add_row(store, frames, merged, i);
    add_columns(GTK_TREE_VIEW(view));
    gtk_tree_view_set_cursor(GTK_TREE_VIEW(view), reference, NULL, FALSE);
    g_signal_connect_swapped(view, "row-activated", G_CALLBACK(on_activated), listener);
    gtk_container_add(GTK_CONTAINER(scrolled), view);
    return sg_box_new(GTK_ORIENTATION_VERTICAL, SG_SPACING / 2, heading_new(merged, view), scrolled,
                      NULL);
}
