#include "batch/item.h"

SgItem *sg_item_new(const char *input)
{
    SgItem *item = g_new0(SgItem, 1);
    item->input = g_strdup(input);
    item->outcome = SG_OUTCOME_NOT_TRIED;
    item->notes = g_ptr_array_new_with_free_func(g_free);
    return item;
}

void sg_item_free(SgItem *item)
{
    g_free(item->input);
    g_free(item->output);
    g_free(item->reason);
    g_ptr_array_unref(item->notes);
    g_free(item);
}

/* Messages of loaders and of the system can quote a file's name or content. */
static char *format_text(const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    return g_strchomp(g_strdelimit(g_utf8_make_valid(text, -1), "\n\r\033", ' '));
}

void sg_item_settle(SgItem *item, SgOutcome outcome, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_free(item->reason);
    item->reason = format_text(format, arguments);
    va_end(arguments);
    item->outcome = outcome;
    g_ptr_array_set_size(item->notes, 0);
}

void sg_item_note(SgItem *item, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_ptr_array_add(item->notes, format_text(format, arguments));
    va_end(arguments);
}
