#include "batch/work/plan.h"

#include "base/i18n.h"
#include "batch/disk/paths.h"
#include "batch/formats/bytes/dicom.h"
#include "batch/work/stack.h"

#include <errno.h>
#include <gio/gio.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

/* Links can make a ring of inputs that are each other's outputs. */
#define MAX_MAKERS 16

typedef struct {
    const SgRequest *request;
    const char *output_folder;
    GPtrArray *items;
    GHashTable *open_folders; /* identities of the folder being read and of those above it */
} Scan;

static GHashTable *table_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static SgItem *add_item(GPtrArray *items, const char *input)
{
    SgItem *item = sg_item_new(input);
    g_ptr_array_add(items, item);
    return item;
}

/* Opening a pipe or a device could wait for ever. */
static void check_input(SgItem *item)
{
    GStatBuf status;

    if (g_stat(item->input, &status) != 0 || g_access(item->input, R_OK) != 0)
        sg_item_settle(item, SG_OUTCOME_FAILED, "%s.", g_strerror(errno));
    else if (!S_ISREG(status.st_mode))
        sg_item_settle(item, SG_OUTCOME_FAILED, _("It is not a regular file."));
    else
        item->input_bytes = (guint64)status.st_size;
}

/* By the extension if there is one: raw files look like TIFF, and videos' thumbnails like JPEG. */
static const SgFileFormat *format_by_name(const char *path)
{
    if (*sg_file_extension(path))
        return sg_file_format_of_extension(path);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return NULL;

    g_auto(SgReader) reader;
    sg_reader_open(&reader, path);
    return sg_file_format_of_content(&reader);
}

/* Scanners give such files any name, and list them in one that has no picture. */
static gboolean holds_dicom(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);

    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || g_ascii_strcasecmp(name, "DICOMDIR") == 0)
        return FALSE;

    g_auto(SgReader) reader;
    sg_reader_open(&reader, path);
    return sg_is_dicom(&reader);
}

/* A link stays, and the file that it leads to is written. */
static void set_output(SgItem *item, const char *path)
{
    item->output = sg_path_follow_links(path);
    item->is_in_place = sg_paths_are_one_file(item->input, item->output);
}

static void settle_unread(SgItem *item)
{
    if (sg_file_is_raw(item->input))
        sg_item_settle(item, SG_OUTCOME_FAILED, "%s", sg_file_explain_raw());
    else if (sg_file_is_other_picture(item->input))
        sg_item_settle(item, SG_OUTCOME_FAILED,
                       _("A batch does not write its format. Convert it first, or denoise it "
                         "alone, with a file as the output."));
    else
        sg_item_settle(item, SG_OUTCOME_IGNORED, _("It is no picture that a batch reads."));
}

static void add_file(Scan *scan, const char *path, const char *output_folder)
{
    SgItem *item = add_item(scan->items, path);
    const SgFileFormat *format = format_by_name(path);
    const gboolean is_named_dicom = sg_file_is_named_dicom(path);
    if (!format && !is_named_dicom && !holds_dicom(path)) {
        settle_unread(item);
        return;
    }

    const char *suffix = scan->request->settings.suffix;
    /* What follows the last dot of a DICOM file's name may be all that tells it from the next. */
    const char *extension = format || is_named_dicom ? sg_file_extension(path) : "";
    g_autofree char *stem = g_path_get_basename(path), *folder = g_path_get_dirname(path);
    stem[strlen(stem) - strlen(extension)] = '\0';
    item->may_be_output =
        suffix && *suffix &&
        (g_str_has_suffix(stem, suffix) || sg_paths_are_one_file(folder, output_folder));
    item->output_format = scan->request->format                    ? scan->request->format
                          : format && !scan->request->reconstructs ? format
                                                                   : sg_file_format_named("tiff");
    if (item->output_format != format)
        extension = item->output_format->extensions[0];

    g_autofree char *name = g_strconcat(stem, suffix ? suffix : "", extension, NULL);
    g_autofree char *output = g_build_filename(output_folder, name, NULL);
    set_output(item, output);
    check_input(item);
}

static int compare_names(gconstpointer first, gconstpointer second)
{
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

static GPtrArray *list_folder(const char *path, GError **error)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, error);
    if (!folder)
        return NULL;
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(folder));)
        g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, compare_names);
    return names;
}

/* NULL if there is nothing against going into it. */
static const char *objection_to_subfolder(const Scan *scan, const char *path)
{
    g_autofree char *identity = sg_path_identity(path);

    if (sg_paths_are_one_file(path, scan->output_folder))
        return _("It is the output folder.");
    if (!scan->request->is_recursive)
        return _("It is a folder. \"recursive\" includes folders.");
    if (identity && g_hash_table_contains(scan->open_folders, identity))
        return _("It links to a folder above it.");
    return NULL;
}

static void add_folder(Scan *scan, const char *path, const char *output_folder)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) names = list_folder(path, &error);
    if (!names) {
        sg_item_settle(add_item(scan->items, path), SG_OUTCOME_FAILED, "%s", error->message);
        return;
    }

    g_autofree char *identity = sg_path_identity(path);
    const char *key = identity ? identity : path;
    g_hash_table_add(scan->open_folders, g_strdup(key));
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *child = g_build_filename(path, name, NULL);
        gboolean is_folder = g_file_test(child, G_FILE_TEST_IS_DIR);
        const char *objection = sg_path_is_hidden(child) ? _("It is hidden.")
                                : is_folder              ? objection_to_subfolder(scan, child)
                                                         : NULL;
        if (objection) {
            sg_item_settle(add_item(scan->items, child), SG_OUTCOME_IGNORED, "%s", objection);
        } else if (is_folder) {
            g_autofree char *child_output = g_build_filename(output_folder, name, NULL);
            add_folder(scan, child, child_output);
        } else {
            add_file(scan, child, output_folder);
        }
    }
    g_hash_table_remove(scan->open_folders, key);
}

void sg_batch_plan_fail_as_clash(SgItem *item, const SgItem *other)
{
    g_autofree char *input = sg_path_display(other->input);
    g_autofree char *output = sg_path_display(item->output);
    sg_item_settle(item, SG_OUTCOME_FAILED,
                   _("It and \"%s\" would both be written to \"%s\". Rename one of them."), input,
                   output);
}

/* Of items with one output none is written, since any choice among them could be the wrong one. */
static void find_clashes(GPtrArray *items)
{
    g_autoptr(GHashTable) by_output = table_new();
    g_autoptr(GHashTable) by_folded_output = table_new();

    for (guint i = 0; i < items->len; i++) {
        SgItem *item = items->pdata[i];
        if (item->outcome != SG_OUTCOME_NOT_TRIED || (item->maker && item->is_in_place))
            continue;
        SgItem *other = g_hash_table_lookup(by_output, item->output);
        if (!other) {
            char *folded = sg_path_fold(item->output);
            item->twin = g_hash_table_lookup(by_folded_output, folded);
            g_hash_table_insert(by_folded_output, folded, item);
            g_hash_table_insert(by_output, g_strdup(item->output), item);
        } else if (sg_paths_are_one_file(item->input, other->input)) {
            sg_item_settle(item, SG_OUTCOME_IGNORED, _("It was named twice."));
        } else {
            sg_batch_plan_fail_as_clash(item, other);
            sg_batch_plan_fail_as_clash(other, item);
        }
    }
}

/* Where outputs lie beside their inputs, a second run finds them among the inputs. */
static void find_outputs_among_inputs(GPtrArray *items)
{
    g_autoptr(GHashTable) inputs = table_new();

    for (guint i = 0; i < items->len; i++) {
        SgItem *item = items->pdata[i];
        char *identity = item->output ? sg_path_identity(item->input) : NULL;
        if (identity)
            g_hash_table_insert(inputs, identity, item);
    }
    for (guint i = 0; i < items->len; i++) {
        SgItem *item = items->pdata[i];
        g_autofree char *identity = item->outcome == SG_OUTCOME_NOT_TRIED && !item->is_in_place
                                        ? sg_path_identity(item->output)
                                        : NULL;
        SgItem *other = identity ? g_hash_table_lookup(inputs, identity) : NULL;
        if (other) {
            item->output_is_input = TRUE;
            other->maker = item;
        }
    }
}

/* Up to the first dot, since phones and raw converters add their own parts after it. */
static char *name_shot(const SgItem *item)
{
    g_autofree char *name = g_path_get_basename(item->input);
    return g_ascii_strdown(name, (gssize)strcspn(name, "."));
}

/* A camera that writes both has developed the picture, and that file gets the output. */
static void excuse_developed_raw_files(GPtrArray *items)
{
    g_autoptr(GHashTable) shots = table_new();

    for (guint i = 0; i < items->len; i++) {
        const SgItem *item = items->pdata[i];
        if (item->output)
            g_hash_table_add(shots, name_shot(item));
    }
    for (guint i = 0; i < items->len; i++) {
        SgItem *item = items->pdata[i];
        g_autofree char *shot = name_shot(item);
        if (sg_file_is_raw(item->input) && g_hash_table_contains(shots, shot))
            sg_item_settle(item, SG_OUTCOME_IGNORED, "%s", sg_file_explain_raw());
    }
}

static void scan_inputs(GPtrArray *items, const SgRequest *request, const char *output)
{
    g_autoptr(GHashTable) open_folders = table_new();
    Scan scan = {request, output, items, open_folders};

    for (char **input = request->inputs; *input; input++) {
        g_autofree char *path = sg_path_make_absolute(*input);
        if (g_file_test(path, G_FILE_TEST_IS_DIR))
            add_folder(&scan, path, output);
        else if (g_file_test(path, G_FILE_TEST_EXISTS))
            add_file(&scan, path, output);
        else
            check_input(add_item(items, path));
    }
    excuse_developed_raw_files(items);
}

static gboolean plan_folder(SgBatchPlan *plan, const SgRequest *request, const char *output,
                            GError **error)
{
    if (g_file_test(output, G_FILE_TEST_EXISTS) && !g_file_test(output, G_FILE_TEST_IS_DIR)) {
        errno = ENOTDIR;
        return sg_path_fail_to_write_in(output, error);
    }
    scan_inputs(plan->items, request, output);
    find_outputs_among_inputs(plan->items);
    find_clashes(plan->items);
    return TRUE;
}

static gboolean set_named_output(SgItem *item, const SgRequest *request, const char *output,
                                 GError **error)
{
    g_autofree char *folder = g_path_get_dirname(output);
    g_autofree char *shown = sg_path_display(output);

    set_output(item, output);
    item->output_format = sg_file_format_of_extension(output);
    if (!item->output_format) {
        g_autofree char *known = sg_file_format_list(TRUE);
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                    _("The extension of \"%s\" names no format to write. End it with / for a "
                      "folder, or choose from: %s."),
                    shown, known);
        return FALSE;
    }
    if (request->format && request->format != item->output_format) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                    _("The extension of \"%s\" contradicts the format %s."), shown,
                    request->format->name);
        return FALSE;
    }
    /* Here a missing folder is more likely a typing error than a wish. */
    return sg_path_check_writable(folder, error);
}

static gboolean plan_one_file(SgBatchPlan *plan, const SgRequest *request, const char *output,
                              GError **error)
{
    g_autofree char *input = sg_path_make_absolute(request->inputs[0]);
    SgItem *item = add_item(plan->items, input);

    check_input(item);
    if (item->outcome != SG_OUTCOME_FAILED && sg_file_is_raw(input))
        sg_item_settle(item, SG_OUTCOME_FAILED, "%s", sg_file_explain_raw());
    return item->outcome == SG_OUTCOME_FAILED || set_named_output(item, request, output, error);
}

static gboolean plan_stack(SgBatchPlan *plan, const SgRequest *request, const char *output,
                           GError **error)
{
    g_autoptr(GPtrArray) found = g_ptr_array_new_with_free_func((GDestroyNotify)sg_item_free);

    scan_inputs(found, request, output);
    return sg_stack_plan(plan, request, found, output, error) &&
           set_named_output(plan->items->pdata[0], request, output, error);
}

static gboolean check_depths(const SgBatchPlan *plan, const SgRequest *request, GError **error)
{
    for (guint i = 0; i < plan->items->len; i++) {
        const SgItem *item = plan->items->pdata[i];
        if (item->outcome == SG_OUTCOME_NOT_TRIED &&
            !sg_request_check_format(request, item->output_format, error))
            return FALSE;
    }
    return TRUE;
}

gboolean sg_batch_plan_init(SgBatchPlan *plan, const SgRequest *request, GError **error)
{
    *plan = (SgBatchPlan){g_ptr_array_new_with_free_func((GDestroyNotify)sg_item_free),
                          .replaces = request->replaces, .reconstructs = request->reconstructs};
    if (!sg_request_check(request, error))
        return FALSE;

    g_autofree char *output = sg_path_make_absolute(request->output);
    plan->has_one_output = sg_request_names_one_output(request);
    gboolean is_planned = request->stacks        ? plan_stack(plan, request, output, error)
                          : plan->has_one_output ? plan_one_file(plan, request, output, error)
                                                 : plan_folder(plan, request, output, error);
    return is_planned && check_depths(plan, request, error);
}

static int count_makers(const SgItem *item)
{
    int count = 0;

    while (count < MAX_MAKERS && (item = item->maker))
        count++;
    return count;
}

static int compare_makers(gconstpointer first, gconstpointer second)
{
    return count_makers(*(SgItem *const *)first) - count_makers(*(SgItem *const *)second);
}

GPtrArray *sg_batch_plan_order(const SgBatchPlan *plan)
{
    GPtrArray *order = g_ptr_array_new();

    g_ptr_array_extend(order, plan->items, NULL, NULL);
    g_ptr_array_sort(order, compare_makers); /* which is stable */
    return order;
}

void sg_batch_plan_clear(SgBatchPlan *plan)
{
    g_clear_pointer(&plan->items, g_ptr_array_unref);
}
