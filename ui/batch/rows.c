#include "ui/batch/rows.h"

#include "ui/widgets.h"

typedef struct {
    GObject *config;
    const GParamSpec *argument;
    GtkWidget *control, *switcher;
    gboolean is_following; /* the argument, so that changes are not the user's */
} Link;

SgColumn sg_column_new(GimpProcedureConfig *config, const char *heading)
{
    GtkWidget *label = g_object_new(GTK_TYPE_LABEL, "label", heading, "xalign", 0.0, NULL);
    SgColumn column = {G_OBJECT(config),
                       sg_box_new(GTK_ORIENTATION_VERTICAL, SG_SPACING, label, NULL),
                       gtk_size_group_new(GTK_SIZE_GROUP_HORIZONTAL)};

    gimp_label_set_attributes(GTK_LABEL(label), PANGO_ATTR_WEIGHT, PANGO_WEIGHT_BOLD, -1);
    g_object_set_data_full(G_OBJECT(column.box), "labels", column.labels, g_object_unref);
    return column;
}

static GParamSpec *find_argument(SgColumn column, const char *name)
{
    return g_object_class_find_property(G_OBJECT_GET_CLASS(column.config), name);
}

GtkWidget *sg_column_add(SgColumn column, const char *argument, GtkWidget *control)
{
    GParamSpec *spec = find_argument(column, argument);
    GtkWidget *row = sg_labeled_row_new(g_param_spec_get_nick(spec), control, column.labels);

    gtk_widget_set_tooltip_text(row, g_param_spec_get_blurb(spec));
    gtk_container_add(GTK_CONTAINER(column.box), row);
    return row;
}

static double get_number(const Link *link)
{
    g_auto(GValue) value = G_VALUE_INIT;

    g_value_init(&value, G_TYPE_DOUBLE);
    g_object_get_property(link->config, link->argument->name, &value);
    return g_value_get_double(&value);
}

static void set_number(const Link *link, double number)
{
    g_auto(GValue) value = G_VALUE_INIT;

    g_value_set_double(g_value_init(&value, G_TYPE_DOUBLE), number);
    g_object_set_property(link->config, link->argument->name, &value);
}

/* Has `follow(control)` called whenever the argument changes. */
static Link *link_new(SgColumn column, const char *argument, GtkWidget *control,
                      void (*follow)(GtkWidget *))
{
    Link *link = g_new(Link, 1);
    g_autofree char *signal = g_strconcat("notify::", argument, NULL);

    *link = (Link){column.config, find_argument(column, argument), .control = control};
    g_object_set_data_full(G_OBJECT(control), "link", link, g_free);
    g_signal_connect_object(column.config, signal, G_CALLBACK(follow), control, G_CONNECT_SWAPPED);
    return link;
}

static void follow_choice(GtkWidget *combo)
{
    Link *link = g_object_get_data(G_OBJECT(combo), "link");
    g_autofree char *text = NULL;

    if (link->argument->value_type == G_TYPE_STRING)
        g_object_get(link->config, link->argument->name, &text, NULL);
    else
        text = g_strdup_printf("%d", (int)get_number(link));
    const char *id = text && *text ? text : G_PARAM_SPEC_STRING(link->argument)->default_value;

    link->is_following = TRUE;
    if (!gtk_combo_box_set_active_id(GTK_COMBO_BOX(combo), id)) {
        gtk_combo_box_text_append(GTK_COMBO_BOX_TEXT(combo), id, id);
        gtk_combo_box_set_active_id(GTK_COMBO_BOX(combo), id);
    }
    link->is_following = FALSE;
}

static void choose(const Link *link)
{
    const char *id = gtk_combo_box_get_active_id(GTK_COMBO_BOX(link->control));

    if (link->is_following || !id)
        return;
    if (link->argument->value_type == G_TYPE_STRING)
        g_object_set(link->config, link->argument->name, id, NULL);
    else
        set_number(link, g_ascii_strtod(id, NULL));
}

GtkWidget *sg_column_add_choice(SgColumn column, const char *argument, const char *const *values)
{
    GtkWidget *combo = sg_combo_new();

    for (; *values; values += 2)
        gtk_combo_box_text_append(GTK_COMBO_BOX_TEXT(combo), values[0], values[1]);
    g_signal_connect_swapped(combo, "changed", G_CALLBACK(choose),
                             link_new(column, argument, combo, follow_choice));
    follow_choice(combo);
    sg_column_add(column, argument, combo);
    return combo;
}

static void follow_optional(GtkWidget *spin)
{
    Link *link = g_object_get_data(G_OBJECT(spin), "link");
    double number = get_number(link);

    link->is_following = TRUE;
    gtk_toggle_button_set_active(GTK_TOGGLE_BUTTON(link->switcher), number == 0);
    gtk_widget_set_visible(spin, number != 0);
    if (number != 0)
        gtk_spin_button_set_value(GTK_SPIN_BUTTON(spin), number);
    link->is_following = FALSE;
}

static void set_optional(const Link *link)
{
    if (!link->is_following)
        set_number(link, gtk_toggle_button_get_active(GTK_TOGGLE_BUTTON(link->switcher))
                             ? 0
                             : gtk_spin_button_get_value(GTK_SPIN_BUTTON(link->control)));
}

void sg_column_add_optional(SgColumn column, const char *argument, const char *zero_label,
                            double usual)
{
    const GParamSpec *spec = find_argument(column, argument);
    GtkWidget *spin =
        spec->value_type == G_TYPE_INT
            ? gimp_spin_button_new_with_range(1, G_PARAM_SPEC_INT(spec)->maximum, 1)
            : gimp_spin_button_new_with_range(0.1, G_PARAM_SPEC_DOUBLE(spec)->maximum, 0.1);
    Link *link = link_new(column, argument, spin, follow_optional);

    link->switcher = gtk_check_button_new_with_label(zero_label);
    gtk_label_set_ellipsize(GTK_LABEL(gtk_bin_get_child(GTK_BIN(link->switcher))),
                            PANGO_ELLIPSIZE_END);
    gtk_widget_set_no_show_all(spin, TRUE);
    gtk_spin_button_set_value(GTK_SPIN_BUTTON(spin), usual);
    gtk_container_add(GTK_CONTAINER(sg_column_add(column, argument, link->switcher)), spin);
    g_signal_connect_swapped(link->switcher, "toggled", G_CALLBACK(set_optional), link);
    g_signal_connect_swapped(spin, "value-changed", G_CALLBACK(set_optional), link);
    follow_optional(spin);
}
