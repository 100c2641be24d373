#include "command/json.h"

static void append_string(GString *json, const char *text)
{
    g_string_append_c(json, '"');
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            g_string_append_printf(json, "\\%c", *text);
        else if (g_ascii_iscntrl(*text))
            g_string_append_printf(json, "\\u%04x", *text);
        else
            g_string_append_c(json, *text);
    }
    g_string_append_c(json, '"');
}

static void append(GString *json, GVariant *value, int depth);

static void append_array(GString *json, GVariant *array, int depth)
{
    const char *brackets = g_variant_is_of_type(array, G_VARIANT_TYPE_DICTIONARY) ? "{}" : "[]";
    gsize count = g_variant_n_children(array);

    g_string_append_c(json, brackets[0]);
    for (gsize i = 0; i < count; i++) {
        g_autoptr(GVariant) child = g_variant_get_child_value(array, i);
        g_string_append_printf(json, "%s\n%*s", i ? "," : "", 2 * (depth + 1), "");
        append(json, child, depth + 1);
    }
    if (count > 0)
        g_string_append_printf(json, "\n%*s", 2 * depth, "");
    g_string_append_c(json, brackets[1]);
}

static void append(GString *json, GVariant *value, int depth)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];

    if (g_variant_is_of_type(value, G_VARIANT_TYPE_STRING)) {
        append_string(json, g_variant_get_string(value, NULL));
    } else if (g_variant_is_of_type(value, G_VARIANT_TYPE_DOUBLE)) {
        g_string_append(
            json, g_ascii_formatd(number, sizeof number, "%.8g", g_variant_get_double(value)));
    } else if (g_variant_is_of_type(value, G_VARIANT_TYPE_ARRAY)) {
        append_array(json, value, depth);
    } else {
        /* A key and its value, or a boxed value alone. */
        for (gsize i = 0; i < g_variant_n_children(value); i++) {
            g_autoptr(GVariant) child = g_variant_get_child_value(value, i);
            g_string_append(json, i ? ": " : "");
            append(json, child, depth);
        }
    }
}

char *sg_json_from_variant(GVariant *value)
{
    GString *json = g_string_new(NULL);
    append(json, value, 0);
    return g_string_free(g_string_append_c(json, '\n'), FALSE);
}
