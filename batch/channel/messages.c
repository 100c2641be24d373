#include "batch/channel/messages.h"

#include "base/text.h"

/* Paths, which settings can hold too, travel as bytes, since they need not be UTF-8. */
#define SETUP_FORMAT "(bbbx^aayitib)"
#define ORDER_FORMAT "(^ay^aysbb^aayi)"
#define RESULT_FORMAT "(ims^asddddmsmsmsbbim@aa{sv})"

GVariant *sg_setup_pack(const SgSetup *setup)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

    for (const SgSetting *setting = NULL;
         (setting = sg_setting_next(setting, SG_IN_BATCH | SG_IN_RECONSTRUCT));) {
        g_autofree char *text = sg_settings_get(&setup->settings, setting);
        g_strv_builder_add_many(builder, setting->name, text, NULL);
    }
    g_auto(GStrv) pairs = g_strv_builder_end(builder);
    return g_variant_new(SETUP_FORMAT, setup->plan.replaces, setup->plan.reconstructs,
                         setup->plan.has_one_output, setup->plan.resumes_from_us, pairs,
                         setup->export_quality, setup->pixels, setup->threads,
                         setup->shares_device);
}

gboolean sg_setup_unpack(SgSetup *setup, GVariant *data, GError **error)
{
    g_auto(GStrv) pairs = NULL;

    g_variant_get(data, SETUP_FORMAT, &setup->plan.replaces, &setup->plan.reconstructs,
                  &setup->plan.has_one_output, &setup->plan.resumes_from_us, &pairs,
                  &setup->export_quality, &setup->pixels, &setup->threads, &setup->shares_device);
    for (char **pair = pairs; *pair; pair += 2) {
        if (!sg_settings_set(&setup->settings, pair[0], pair[1], error))
            return FALSE;
    }
    return TRUE;
}

GVariant *sg_order_pack(const SgItem *item)
{
    return g_variant_new(ORDER_FORMAT, item->input, item->output, item->output_format->name,
                         item->is_in_place, item->output_is_input,
                         item->frames ? item->frames : (char *[]){NULL}, item->reference);
}

SgItem *sg_order_unpack(GVariant *data)
{
    SgItem *item = sg_item_new(NULL);
    g_autofree char *format = NULL;

    g_variant_get(data, ORDER_FORMAT, &item->input, &item->output, &format, &item->is_in_place,
                  &item->output_is_input, &item->frames, &item->reference);
    if (!item->frames[0])
        g_clear_pointer(&item->frames, g_strfreev);
    item->output_format = sg_file_format_named(format);
    return item;
}

GVariant *sg_result_pack(const SgItem *item)
{
    g_autoptr(GPtrArray) notes = g_ptr_array_new();

    g_ptr_array_extend(notes, item->notes, NULL, NULL);
    g_ptr_array_add(notes, NULL);
    return g_variant_new(RESULT_FORMAT, item->outcome, item->reason, notes->pdata,
                         item->luminance_noise, item->color_noise, item->center, item->seconds,
                         item->device_id, item->device.name, item->device.note, item->device.warn,
                         item->dooms_the_rest, item->reference, item->frame_reports);
}

void sg_result_unpack(SgItem *item, GVariant *data)
{
    g_auto(GStrv) notes = NULL;
    g_autofree char *id = NULL, *name = NULL, *note = NULL;

    g_variant_get(data, RESULT_FORMAT, &item->outcome, &item->reason, &notes,
                  &item->luminance_noise, &item->color_noise, &item->center, &item->seconds, &id,
                  &name, &note, &item->device.warn, &item->dooms_the_rest, &item->reference,
                  &item->frame_reports);
    if (item->reference > 0)
        sg_text_set(&item->input, item->frames[item->reference - 1]);
    for (char **text = notes; *text; text++)
        sg_item_note(item, "%s", *text);
    item->device_id = g_intern_string(id);
    item->device.name = g_intern_string(name);
    item->device.note = g_intern_string(note);
}
