#include "batch/work/report.h"

#include "base/i18n.h"
#include "batch/disk/paths.h"

/* For each message. All that failed are named. */
#define MAX_NAMES 10

static const struct {
    const char *key;
    const char *label;
} outcomes[SG_OUTCOME_COUNT] = {
    [SG_OUTCOME_DENOISED] = {"denoised", N_("Denoised")},
    [SG_OUTCOME_SKIPPED] = {"skipped", N_("Skipped")},
    [SG_OUTCOME_IGNORED] = {"ignored", N_("Ignored")},
    [SG_OUTCOME_FAILED] = {"failed", N_("Failed")},
    [SG_OUTCOME_NOT_TRIED] = {"not-tried", N_("Not tried")},
};

void sg_report_clear(SgReport *report)
{
    g_clear_pointer(&report->items, g_ptr_array_unref);
}

void sg_report_note_device(SgReport *report, const SgItem *item)
{
    if (!item->device.name)
        return;
    if (item->device.warn || !report->device.warn)
        report->device = item->device;
    report->device.name = item->device.name;
}

const char *sg_report_name_outcome(SgOutcome outcome)
{
    return _(outcomes[outcome].label);
}

static const char *label_of(const SgReport *report, SgOutcome outcome)
{
    return report->reconstructs && outcome == SG_OUTCOME_DENOISED ? _("Reconstructed")
                                                                  : sg_report_name_outcome(outcome);
}

guint sg_report_count(const SgReport *report, SgOutcome outcome)
{
    guint count = 0;
    for (guint i = 0; i < report->items->len; i++)
        count += ((const SgItem *)report->items->pdata[i])->outcome == outcome;
    return count;
}

gboolean sg_report_is_success(const SgReport *report)
{
    return sg_report_count(report, SG_OUTCOME_FAILED) == 0 &&
           sg_report_count(report, SG_OUTCOME_NOT_TRIED) == 0;
}

gboolean sg_report_has_news(const SgReport *report)
{
    for (guint i = 0; i < report->items->len; i++) {
        const SgItem *item = report->items->pdata[i];
        if (item->outcome != SG_OUTCOME_DENOISED || item->notes->len > 0)
            return TRUE;
    }
    return report->device.warn;
}

/* Files of which the same is said. */
typedef struct {
    GPtrArray *messages; /* in the order of their first file */
    GHashTable *items;   /* by message */
} Groups;

static void add_to_group(Groups *groups, char *message, SgItem *item)
{
    GPtrArray *items = g_hash_table_lookup(groups->items, message);
    if (!items) {
        items = g_ptr_array_new();
        g_hash_table_insert(groups->items, message, items);
        g_ptr_array_add(groups->messages, message);
    }
    g_ptr_array_add(items, item);
}

static void append_names(GString *text, const GPtrArray *items, guint most)
{
    for (guint i = 0; i < MIN(items->len, most); i++) {
        g_autofree char *name = sg_path_display(((const SgItem *)items->pdata[i])->input);
        g_string_append_printf(text, "    %s\n", name);
    }
    if (items->len > most) {
        guint more = items->len - most;
        g_string_append(text, "    ");
        g_string_append_printf(
            text, g_dngettext(GETTEXT_PACKAGE, "and %u more", "and %u more", more), more);
        g_string_append_c(text, '\n');
    }
}

static void append_groups(GString *text, const SgReport *report, SgOutcome outcome)
{
    g_autoptr(GPtrArray) messages = g_ptr_array_new();
    g_autoptr(GHashTable) items =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    Groups groups = {messages, items};

    for (guint i = 0; i < report->items->len; i++) {
        SgItem *item = report->items->pdata[i];
        if (item->outcome != outcome)
            continue;
        if (item->reason)
            add_to_group(&groups, item->reason, item);
        for (guint note = 0; note < item->notes->len; note++)
            add_to_group(&groups, item->notes->pdata[note], item);
    }
    for (guint i = 0; i < messages->len; i++) {
        const char *message = messages->pdata[i];
        g_string_append_printf(text, "%s: %s\n", label_of(report, outcome), message);
        append_names(text, g_hash_table_lookup(items, message),
                     outcome == SG_OUTCOME_FAILED ? G_MAXUINT : MAX_NAMES);
    }
}

static char *list_devices(const SgReport *report)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();

    for (guint i = 0; i < report->items->len; i++) {
        const char *name = ((const SgItem *)report->items->pdata[i])->device.name;
        if (name && !g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
            g_ptr_array_add(names, (gpointer)name);
    }
    g_ptr_array_add(names, NULL);
    return g_strjoinv("; ", (char **)names->pdata);
}

static void append_figures(GString *text, const SgReport *report)
{
    const SgItem *first = report->items->pdata[0];
    g_autofree char *devices = list_devices(report);

    if (!*devices)
        return;
    g_string_append_printf(text, _("Device: %s\n"), devices);
    if (report->device.note)
        g_string_append_printf(text, "  %s\n", report->device.note);
    if (report->job_count > 1)
        g_string_append_printf(text, _("Jobs:   %u\n"), report->job_count);
    if (first->frame_reports) {
        g_autofree char *reference = sg_path_display(first->input);
        g_string_append_printf(text, _("Frames: %u, with \"%s\" as the reference\n"),
                               g_strv_length(first->frames), reference);
    }
    if (report->items->len == 1 && first->outcome == SG_OUTCOME_DENOISED && report->reconstructs)
        g_string_append_printf(text, _("Axis:   column %.2f\n"), first->center);
    else if (report->items->len == 1 && first->outcome == SG_OUTCOME_DENOISED)
        g_string_append_printf(text, _("Noise:  luminance %.2f, color %.2f (of 255)\n"),
                               first->luminance_noise, first->color_noise);
    g_string_append_printf(text, _("Time:   %.2f s\n"), report->seconds);
}

char *sg_report_tell_counts(const SgReport *report)
{
    GString *text = g_string_new(NULL);

    for (int outcome = 0; outcome < SG_OUTCOME_COUNT; outcome++) {
        guint count = sg_report_count(report, outcome);
        if (count > 0 || outcome != SG_OUTCOME_NOT_TRIED)
            g_string_append_printf(text, "%s%s: %u.", outcome ? " " : "", label_of(report, outcome),
                                   count);
    }
    return g_string_free(text, FALSE);
}

char *sg_report_tell_details(const SgReport *report)
{
    GString *text = g_string_new(NULL);

    append_groups(text, report, SG_OUTCOME_FAILED);
    for (int outcome = 0; outcome < SG_OUTCOME_FAILED; outcome++)
        append_groups(text, report, outcome);
    append_figures(text, report);
    return g_strchomp(g_string_free(text, FALSE));
}

char *sg_report_to_text(const SgReport *report)
{
    GString *text = g_string_new(NULL);
    g_autofree char *counts = sg_report_tell_counts(report);

    append_figures(text, report);
    for (int outcome = 0; outcome < SG_OUTCOME_COUNT; outcome++)
        append_groups(text, report, outcome);
    return g_string_free(g_string_append(text, counts), FALSE);
}

char *sg_report_item_to_text(const SgItem *item)
{
    g_autofree char *input = sg_path_display(item->input);
    if (item->outcome != SG_OUTCOME_DENOISED)
        return g_strdup_printf("%s: %s", input, item->reason ? item->reason : "");
    g_autofree char *output = sg_path_display(item->output);
    return g_strdup_printf("%s -> %s", input, output);
}

static void add(GVariantBuilder *builder, const char *key, GVariant *value)
{
    g_variant_builder_add(builder, "{sv}", key, value);
}

static GVariant *text_new(const char *text)
{
    return g_variant_new_take_string(g_utf8_make_valid(text ? text : "", -1));
}

static GVariant *list_new(const GPtrArray *texts)
{
    return g_variant_new_strv((const char *const *)texts->pdata, texts->len);
}

/* It is exact where a name is not UTF-8. */
static GVariant *uri_new(const char *path)
{
    g_autofree char *uri = path ? g_filename_to_uri(path, NULL, NULL) : NULL;
    return text_new(uri);
}

void sg_report_add_totals(const SgReport *report, GVariantBuilder *builder)
{
    add(builder, "device-name", text_new(report->device.name));
    add(builder, "device-note", text_new(report->device.note));
    add(builder, "jobs", g_variant_new_uint32(report->job_count));
    add(builder, "seconds", g_variant_new_double(report->seconds));
    for (int outcome = 0; outcome < SG_OUTCOME_COUNT; outcome++)
        add(builder, outcomes[outcome].key, g_variant_new_uint32(sg_report_count(report, outcome)));
}

GVariant *sg_report_item_to_variant(const SgItem *item)
{
    GVariantBuilder builder;

    g_variant_builder_init(&builder, G_VARIANT_TYPE_VARDICT);
    add(&builder, "input", text_new(item->input));
    add(&builder, "output", text_new(item->output));
    add(&builder, "input-uri", uri_new(item->input));
    add(&builder, "output-uri", uri_new(item->output));
    add(&builder, "outcome", text_new(outcomes[item->outcome].key));
    add(&builder, "reason", text_new(item->reason));
    add(&builder, "notes", list_new(item->notes));
    if (item->outcome == SG_OUTCOME_DENOISED) {
        if (item->center > 0) {
            add(&builder, "center", g_variant_new_double(item->center));
        } else {
            add(&builder, "luminance-noise", g_variant_new_double(item->luminance_noise));
            add(&builder, "color-noise", g_variant_new_double(item->color_noise));
        }
        add(&builder, "seconds", g_variant_new_double(item->seconds));
        add(&builder, "device", text_new(item->device_id));
    }
    if (item->frame_reports)
        add(&builder, "frames", item->frame_reports);
    add(&builder, "warnings", list_new(item->warnings));
    return g_variant_builder_end(&builder);
}
