#include "batch/formats/bytes/heif-items.h"

/* Reads the fields of a box one after another. */
typedef struct {
    SgReader *reader;
    SgExtent rest;
    guint64 version, flags;
} Fields;

static SgHeifField take_field(Fields *fields, int bytes)
{
    SgHeifField field = {fields->rest.offset, 0, bytes};

    if (bytes > 8 || (guint64)bytes > fields->rest.length) {
        sg_reader_refuse_as_damaged(fields->reader);
        return field;
    }
    field.value = sg_reader_number(fields->reader, field.at, bytes);
    fields->rest = sg_extent_between(field.at + bytes, sg_extent_end(fields->rest));
    return field;
}

static guint64 take(Fields *fields, int bytes)
{
    return take_field(fields, bytes).value;
}

/* A box that is not there has no fields. */
static Fields open_full_box(SgReader *reader, SgExtent data)
{
    Fields fields = {reader, data, 0, 0};

    if (data.length > 0) {
        fields.version = take(&fields, 1);
        fields.flags = take(&fields, 3);
    }
    return fields;
}

static SgHeifItem *find_item(const SgHeif *heif, guint64 id)
{
    guint32 key = (guint32)id;
    return g_hash_table_lookup(heif->by_id, &key);
}

static void item_free(gpointer data)
{
    SgHeifItem *item = data;
    g_array_unref(item->properties);
    g_array_unref(item->extents);
    g_free(item);
}

static void read_infos(SgHeif *heif, Fields list)
{
    SgReader *reader = list.reader;

    take(&list, list.version == 0 ? 2 : 4);
    for (SgBox box; sg_box_take(reader, &list.rest, &box);) {
        Fields fields = open_full_box(reader, box.data);
        SgHeifItem *item = g_new0(SgHeifItem, 1);

        item->id = (guint32)take(&fields, fields.version >= 3 ? 4 : 2);
        take(&fields, 2); /* protection */
        for (int i = 0; i < 4; i++)
            item->info.type[i] = (char)take(&fields, 1);
        item->info.data = sg_extent_between(sg_reader_find_byte(reader, fields.rest, 0) + 1,
                                            sg_extent_end(box.data));
        item->properties = g_array_new(FALSE, FALSE, sizeof(SgBox));
        item->extents = g_array_new(FALSE, FALSE, sizeof(SgExtent));
        g_ptr_array_add(heif->items, item);
        g_hash_table_insert(heif->by_id, &item->id, item);
    }
}

static void give_role(SgHeifItem *item, SgHeifRole role, const SgHeifItem *owner)
{
    if (item->role == SG_HEIF_ALONE) {
        item->role = role;
        item->owner = owner->id;
    }
}

static void read_references(const SgHeif *heif, Fields list)
{
    int id_bytes = list.version == 0 ? 2 : 4;

    for (SgBox box; sg_box_take(list.reader, &list.rest, &box);) {
        Fields fields = {list.reader, box.data, 0, 0};
        SgHeifItem *from = find_item(heif, take(&fields, id_bytes));

        for (guint64 count = take(&fields, 2); count > 0 && !list.reader->error; count--) {
            SgHeifItem *to = find_item(heif, take(&fields, id_bytes));
            if (!from || !to)
                continue;
            if (sg_box_is(&box, "dimg"))
                give_role(to, SG_HEIF_TILE, from);
            else if (sg_box_is(&box, "thmb"))
                give_role(from, SG_HEIF_THUMBNAIL, to);
            else if (sg_box_is(&box, "auxl"))
                give_role(from, SG_HEIF_AUXILIARY, to);
            else if (sg_box_is(&box, "cdsc"))
                give_role(from, SG_HEIF_DESCRIPTION, to);
            else if (sg_box_is(&box, "prem"))
                from->is_premultiplied = TRUE;
        }
    }
}

static void read_properties(SgHeif *heif, SgReader *reader, SgExtent boxes)
{
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(SgBox));
    SgExtent rest = heif->properties = sg_box_find(reader, boxes, "ipco");
    Fields fields = open_full_box(reader, sg_box_find(reader, boxes, "ipma"));
    int index_bytes = fields.flags & 1 ? 2 : 1;

    for (SgBox box; sg_box_take(reader, &rest, &box);)
        g_array_append_val(all, box);
    for (guint64 count = take(&fields, 4); count > 0 && !reader->error; count--) {
        SgHeifItem *item = find_item(heif, take(&fields, fields.version == 0 ? 2 : 4));
        for (guint64 left = take(&fields, 1); left > 0; left--) {
            /* From 1. The highest bit tells whether a reader must know it. */
            guint64 index = take(&fields, index_bytes) & (index_bytes == 2 ? 0x7FFF : 0x7F);
            if (item && index >= 1 && index <= all->len)
                g_array_append_val(item->properties, g_array_index(all, SgBox, index - 1));
        }
    }
}

static void read_locations(const SgHeif *heif, Fields fields, SgExtent inline_data)
{
    const guint64 in_file = 0, in_meta = 1;
    SgReader *reader = fields.reader;
    int sizes = (int)take(&fields, 2), id_bytes = fields.version < 2 ? 2 : 4;

    for (guint64 count = take(&fields, id_bytes); count > 0 && !reader->error; count--) {
        SgHeifItem *item = find_item(heif, take(&fields, id_bytes));
        guint64 method = take(&fields, fields.version > 0 ? 2 : 0) & 0xF;
        take(&fields, 2); /* another file */
        SgHeifField base = take_field(&fields, sizes >> 4 & 0xF);
        guint64 extent_count = take(&fields, 2);

        if (extent_count > 1 && sizes >> 8 == 0)
            sg_reader_refuse_as_damaged(reader);
        for (guint64 i = 0; i < extent_count && !reader->error; i++) {
            take(&fields, fields.version > 0 ? sizes & 0xF : 0);
            SgHeifField offset = take_field(&fields, sizes >> 12);
            SgHeifField length = take_field(&fields, sizes >> 8 & 0xF);
            SgExtent extent = {(method == in_meta ? inline_data.offset : 0) + base.value +
                                   offset.value,
                               length.value};
            if (!item || method > in_meta ||
                !sg_reader_require(reader, extent.offset, extent.length))
                continue;
            g_array_append_val(item->extents, extent);
            if (i == 0 && method == in_file) {
                item->base = base;
                item->offset = offset;
                item->length = length;
            }
        }
    }
}

void sg_heif_read(SgHeif *heif, SgReader *reader)
{
    SgExtent boxes =
        open_full_box(reader, sg_box_find(reader, (SgExtent){0, reader->size}, "meta")).rest;
    Fields primary = open_full_box(reader, sg_box_find(reader, boxes, "pitm"));

    *heif = (SgHeif){g_ptr_array_new_with_free_func(item_free),
                     g_hash_table_new(g_int_hash, g_int_equal), .primary = NULL};
    read_infos(heif, open_full_box(reader, sg_box_find(reader, boxes, "iinf")));
    read_references(heif, open_full_box(reader, sg_box_find(reader, boxes, "iref")));
    read_properties(heif, reader, sg_box_find(reader, boxes, "iprp"));
    read_locations(heif, open_full_box(reader, sg_box_find(reader, boxes, "iloc")),
                   sg_box_find(reader, boxes, "idat"));
    heif->primary = find_item(heif, take(&primary, primary.version == 0 ? 2 : 4));
    if (!heif->primary)
        sg_reader_refuse_as_damaged(reader);
}

void sg_heif_clear(SgHeif *heif)
{
    g_clear_pointer(&heif->by_id, g_hash_table_unref);
    g_clear_pointer(&heif->items, g_ptr_array_unref);
}
