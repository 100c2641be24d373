#include "batch/formats/bytes/tiff-directory.h"

#define MAX_ENTRIES 4096 /* as in libtiff */

SgTiff sg_tiff_open(SgReader *reader)
{
    reader->is_little_endian = sg_reader_has_text(reader, 0, "II");
    gboolean is_big = sg_reader_number(reader, 2, 2) == '+';
    int word_bytes = is_big ? 8 : 4;

    return (SgTiff){reader, word_bytes, .count_bytes = is_big ? 8 : 2,
                    .entry_bytes = 4 + 2 * word_bytes,
                    .first_directory = sg_reader_number(reader, word_bytes, word_bytes)};
}

SgExtent sg_tiff_locate_entries(const SgTiff *tiff, guint64 directory)
{
    guint64 count = sg_reader_number(tiff->reader, directory, tiff->count_bytes);
    SgExtent entries = {directory + tiff->count_bytes, count * tiff->entry_bytes};

    if (count > MAX_ENTRIES)
        sg_reader_refuse_as_damaged(tiff->reader);
    return sg_reader_require(tiff->reader, entries.offset, entries.length) ? entries
                                                                           : (SgExtent){0};
}

/* An entry is a tag, a type, a count, and the values or where they are. */
SgTiffEntry sg_tiff_read_entry(const SgTiff *tiff, guint64 at)
{
    static const int type_bytes[] = {0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 0, 0, 8, 8, 8};
    SgReader *reader = tiff->reader;
    guint64 type = sg_reader_number(reader, at + 2, 2);
    guint64 count = sg_reader_number(reader, at + 4, tiff->word_bytes);
    SgTiffEntry entry = {
        .tag = (int)sg_reader_number(reader, at, 2),
        .value_bytes = type < G_N_ELEMENTS(type_bytes) ? type_bytes[type] : 0,
        .offset = at + 4 + tiff->word_bytes,
    };

    entry.count = entry.value_bytes > 0 ? MIN(count, reader->size) : 0;
    if (sg_tiff_extent(entry).length > (guint64)tiff->word_bytes)
        entry.offset = sg_reader_number(reader, entry.offset, tiff->word_bytes);
    return sg_reader_require(reader, entry.offset, sg_tiff_extent(entry).length) ? entry
                                                                                 : (SgTiffEntry){0};
}

SgTiffEntry sg_tiff_find(const SgTiff *tiff, guint64 directory, int tag)
{
    SgExtent entries = sg_tiff_locate_entries(tiff, directory);

    for (guint64 at = entries.offset; at < sg_extent_end(entries); at += tiff->entry_bytes) {
        if ((int)sg_reader_number(tiff->reader, at, 2) == tag)
            return sg_tiff_read_entry(tiff, at);
    }
    return (SgTiffEntry){0};
}

guint64 sg_tiff_value(const SgTiff *tiff, SgTiffEntry entry, guint64 index)
{
    if (index >= entry.count)
        return 0;
    return sg_reader_number(tiff->reader, entry.offset + index * entry.value_bytes,
                            entry.value_bytes);
}

SgExtent sg_tiff_extent(SgTiffEntry entry)
{
    return (SgExtent){entry.offset, entry.count * entry.value_bytes};
}

gboolean sg_tiff_has_maker_notes(const SgTiff *tiff, guint64 directory)
{
    guint64 exif = sg_tiff_value(tiff, sg_tiff_find(tiff, directory, SG_TIFF_EXIF), 0);
    gboolean was_sound = !tiff->reader->error;
    gboolean has_notes = exif != 0 && sg_tiff_find(tiff, exif, SG_TIFF_MAKER_NOTES).count > 0;

    /* Editors leave this offset stale, and the picture is none the worse. */
    if (was_sound)
        g_clear_error(&tiff->reader->error);
    return has_notes;
}
