#include "base/i18n.h"
#include "batch/config.h"
#include "batch/disk/paths.h"
#include "batch/work/existing.h"
#include "batch/work/report.h"
#include "ui/batch/columns.h"
#include "ui/widgets.h"

#define PAUSE_MS 200 /* for the next key */

enum {
    COLUMN_NAME,
    COLUMN_FATE,
    COLUMN_TOOLTIP,
    COLUMN_COUNT
};

typedef struct {
    GimpProcedureConfig *config;
    GtkDialog *dialog;
    GtkWidget *heading, *list;
    gboolean replaces;
    guint timer;
    GCancellable *planning;
} Forecast;

static void show_heading(const Forecast *forecast, const char *text, gboolean may_start)
{
    sg_label_update(forecast->heading, text);
    gtk_dialog_set_response_sensitive(forecast->dialog, GTK_RESPONSE_OK, may_start);
}

static char *tell_fate(const SgItem *item, gboolean replaces)
{
    if (item->reason)
        return g_strdup_printf("%s: %s", sg_report_name_outcome(item->outcome), item->reason);
    if (item->is_in_place)
        return g_strdup(_("It will be overwritten."));

    g_autofree char *name = g_filename_display_basename(item->output);
    if (!sg_path_is_taken(item->output))
        return g_strdup_printf(_("Becomes %s"), name);
    return g_strdup_printf(replaces ? _("Replaces %s")
                                    : _("%s exists, and stays. It may be an earlier output."),
                           name);
}

static void add_row(GtkListStore *store, const SgItem *item, gboolean replaces)
{
    g_autofree char *name = g_filename_display_basename(item->input);
    g_autofree char *path = sg_path_display(item->input), *fate = tell_fate(item, replaces);
    g_autofree char *whole_output = item->reason ? NULL : sg_path_display(item->output);
    g_autofree char *tooltip =
        g_markup_printf_escaped("%s\n%s", path, item->reason ? fate : whole_output);

    gtk_list_store_insert_with_values(store, NULL, -1, COLUMN_NAME, name, COLUMN_FATE, fate,
                                      COLUMN_TOOLTIP, tooltip, -1);
}

static void show_items(const Forecast *forecast, GPtrArray *items)
{
    /* What is not tried yet is the work. */
    static const SgOutcome order[] = {SG_OUTCOME_FAILED, SG_OUTCOME_NOT_TRIED, SG_OUTCOME_SKIPPED,
                                      SG_OUTCOME_IGNORED};
    g_autoptr(GtkListStore) store =
        gtk_list_store_new(COLUMN_COUNT, G_TYPE_STRING, G_TYPE_STRING, G_TYPE_STRING);
    const SgReport report = {.items = items};
    guint count = sg_report_count(&report, SG_OUTCOME_NOT_TRIED);
    g_autoptr(GString) text = g_string_new(count ? NULL : _("There is no picture to denoise."));

    if (count > 0)
        g_string_printf(text,
                        g_dngettext(GETTEXT_PACKAGE, "%u picture will be denoised.",
                                    "%u pictures will be denoised.", count),
                        count);
    for (gsize place = 0; place < G_N_ELEMENTS(order); place++) {
        guint others = sg_report_count(&report, order[place]);
        if (others > 0 && order[place] != SG_OUTCOME_NOT_TRIED)
            g_string_append_printf(text, " %s: %u.", sg_report_name_outcome(order[place]), others);
        for (guint i = 0; i < items->len; i++) {
            if (((const SgItem *)items->pdata[i])->outcome == order[place])
                add_row(store, items->pdata[i], forecast->replaces);
        }
    }
    gtk_tree_view_set_model(GTK_TREE_VIEW(forecast->list), GTK_TREE_MODEL(store));
    show_heading(forecast, text->str, count > 0);
}

/* On a thread, since it reads all folders, and each output that exists. */
static void make_plan(GTask *task, G_GNUC_UNUSED gpointer source, gpointer request,
                      GCancellable *planning)
{
    g_auto(SgBatchPlan) plan;
    GError *error = NULL;

    if (!sg_batch_plan_init(&plan, request, &error)) {
        g_task_return_error(task, error);
        return;
    }
    g_autoptr(GPtrArray) order = sg_batch_plan_order(&plan);
    for (guint i = 0; i < order->len && !g_cancellable_is_cancelled(planning); i++) {
        SgItem *item = order->pdata[i];
        if (item->outcome == SG_OUTCOME_NOT_TRIED)
            sg_existing_screen(&plan, item);
    }
    g_task_return_pointer(task, g_ptr_array_ref(plan.items), (GDestroyNotify)g_ptr_array_unref);
}

static void show_plan(G_GNUC_UNUSED GObject *source, GAsyncResult *result, gpointer forecast)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) items = g_task_propagate_pointer(G_TASK(result), &error);

    if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED)) /* and the forecast may be gone */
        return;
    if (items) {
        show_items(forecast, items);
    } else {
        gtk_tree_view_set_model(GTK_TREE_VIEW(((Forecast *)forecast)->list), NULL);
        show_heading(forecast, error->message, FALSE);
    }
}

static void request_free(SgRequest *request)
{
    sg_request_clear(request);
    g_free(request);
}

/* NULL if nothing is missing. */
static const char *hint_at_missing(const SgRequest *request)
{
    if (!request->inputs || !request->inputs[0])
        return _("Add the folders or files to denoise, or drop them on the list above.");
    return *request->output ? NULL : _("Name the folder to write to.");
}

static gboolean start_planning(gpointer user_data)
{
    Forecast *forecast = user_data;
    g_autoptr(GTask) task = g_task_new(NULL, forecast->planning, show_plan, forecast);
    SgRequest *request = g_new(SgRequest, 1);
    g_autoptr(GError) error = NULL;

    forecast->timer = 0;
    sg_request_init(request);
    g_task_set_task_data(task, request, (GDestroyNotify)request_free);
    sg_request_read_config(request, forecast->config, &error);
    forecast->replaces = request->replaces;
    g_free(request->output);
    request->output = sg_output_column_get_folder(forecast->config);
    const char *obstacle = error ? error->message : hint_at_missing(request);
    if (obstacle) {
        g_task_return_new_error(task, G_IO_ERROR, G_IO_ERROR_FAILED, "%s", obstacle);
    } else {
        show_heading(forecast, _("Looking through the files..."), TRUE);
        g_task_run_in_thread(task, make_plan);
    }
    return G_SOURCE_REMOVE;
}

static void stop(Forecast *forecast)
{
    g_clear_handle_id(&forecast->timer, g_source_remove);
    g_cancellable_cancel(forecast->planning);
    g_clear_object(&forecast->planning);
}

static void restart(GtkWidget *box)
{
    Forecast *forecast = g_object_get_data(G_OBJECT(box), "forecast");

    stop(forecast);
    forecast->planning = g_cancellable_new();
    forecast->timer = g_timeout_add(PAUSE_MS, start_planning, forecast);
}

static GtkWidget *list_new(void)
{
    GtkWidget *list = g_object_new(GTK_TYPE_TREE_VIEW, "headers-visible", FALSE, "enable-search",
                                   FALSE, "tooltip-column", COLUMN_TOOLTIP, NULL);

    for (int i = COLUMN_NAME; i <= COLUMN_FATE; i++) {
        GtkCellRenderer *cell = g_object_new(
            GTK_TYPE_CELL_RENDERER_TEXT, "width-chars", i == COLUMN_NAME ? 28 : 20, "ellipsize",
            i == COLUMN_NAME ? PANGO_ELLIPSIZE_MIDDLE : PANGO_ELLIPSIZE_END, NULL);
        gtk_tree_view_insert_column_with_attributes(GTK_TREE_VIEW(list), -1, "", cell, "text", i,
                                                    NULL);
    }
    return list;
}

GtkWidget *sg_forecast_new(GimpProcedureConfig *config, GtkDialog *dialog)
{
    Forecast *forecast = g_new(Forecast, 1);
    GtkWidget *scroller =
        g_object_new(GTK_TYPE_SCROLLED_WINDOW, "shadow-type", GTK_SHADOW_IN, "hscrollbar-policy",
                     GTK_POLICY_NEVER, "min-content-height", 140, "expand", TRUE, NULL);

    *forecast = (Forecast){config, dialog, sg_paragraph_new(), .list = list_new()};
    GtkWidget *box =
        sg_box_new(GTK_ORIENTATION_VERTICAL, SG_SPACING, forecast->heading, scroller, NULL);
    gimp_label_set_attributes(GTK_LABEL(forecast->heading), PANGO_ATTR_WEIGHT, PANGO_WEIGHT_BOLD,
                              -1);
    gtk_container_add(GTK_CONTAINER(scroller), forecast->list);
    g_object_set_data_full(G_OBJECT(box), "forecast", forecast, g_free);
    g_signal_connect_swapped(box, "destroy", G_CALLBACK(stop), forecast);
    g_signal_connect_object(config, "notify", G_CALLBACK(restart), box, G_CONNECT_SWAPPED);
    /* The user may have been moving files meanwhile. */
    g_signal_connect_object(dialog, "notify::is-active", G_CALLBACK(restart), box,
                            G_CONNECT_SWAPPED);
    restart(box);
    return box;
}
