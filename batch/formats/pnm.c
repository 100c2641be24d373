#include "base/i18n.h"
#include "batch/formats/container.h"

#define GIMP_COMMENT "# Created by GIMP"

typedef struct {
    SgReader *reader;
    guint64 at;
    SgFileFacts *facts;
    SgWriter *comments; /* takes those that are passed, or NULL */
} Cursor;

typedef struct {
    guint64 kind, width, height, white;
} Header;

static char peek(const Cursor *cursor)
{
    return (char)(cursor->at < cursor->reader->size
                      ? sg_reader_number(cursor->reader, cursor->at, 1)
                      : 0);
}

static void pass_comment(Cursor *cursor)
{
    guint64 start = cursor->at;

    while (peek(cursor) != 0 && peek(cursor) != '\n' && peek(cursor) != '\r')
        cursor->at++;
    if (sg_mark_read(cursor->reader, start + 1, &cursor->facts->mark) ||
        sg_reader_has_text(cursor->reader, start, GIMP_COMMENT))
        return;
    cursor->facts->parts |= SG_PART_OWN_METADATA;
    if (cursor->comments) {
        sg_writer_copy(cursor->comments, cursor->reader, sg_extent_between(start, cursor->at));
        sg_writer_put_text(cursor->comments, "\n");
    }
}

static guint64 take_number(Cursor *cursor)
{
    guint64 number = 0;

    while (sg_reader_require(cursor->reader, cursor->at, 1) && !g_ascii_isdigit(peek(cursor))) {
        if (peek(cursor) == '#')
            pass_comment(cursor);
        else if (!g_ascii_isspace(peek(cursor)))
            sg_reader_refuse_as_damaged(cursor->reader);
        cursor->at++;
    }
    for (; g_ascii_isdigit(peek(cursor)); cursor->at++)
        number = 10 * MIN(number, G_MAXUINT32) + (guint64)(peek(cursor) - '0');
    return number;
}

/* Leaves the cursor on the first sample. */
static Header take_header(Cursor *cursor)
{
    Header header = {0};

    cursor->at = 1;
    header.kind = take_number(cursor);
    header.width = take_number(cursor);
    header.height = take_number(cursor);
    header.white = take_number(cursor);
    cursor->at++;
    return header;
}

static void inspect(SgReader *reader, G_GNUC_UNUSED gboolean decodes, SgFileFacts *facts)
{
    const guint64 first_binary = 5;
    Cursor cursor = {reader, 0, facts, NULL};
    Header header = take_header(&cursor);
    guint64 start = cursor.at;

    if (!sg_facts_set_size(facts, reader, header.width, header.height))
        return;
    facts->bits = header.white > G_MAXUINT8 ? 16 : 8;
    guint64 samples = header.width * header.height * (header.kind % 3 == 0 ? 3 : 1);
    if (header.kind >= first_binary)
        cursor.at += samples * facts->bits / 8;
    for (; header.kind < first_binary && samples > 0 && !reader->error; samples--)
        take_number(&cursor);
    sg_facts_add_pixel_data(facts, reader, sg_extent_between(start, cursor.at));
    while (g_ascii_isspace(peek(&cursor)))
        cursor.at++;
    if (peek(&cursor) == 'P')
        sg_reader_refuse(reader,
                         _("It holds several pictures in a row. Split it into files first."));
    sg_facts_add_trailer(facts, reader, sg_extent_between(cursor.at, reader->size));
}

static void assemble(const SgAssembly *assembly, SgWriter *writer)
{
    SgFileFacts unused = {0};
    Cursor draft = {assembly->draft, 0, &unused, NULL};
    Header header = take_header(&draft);
    g_autofree char *kind = g_strdup_printf("P%u\n#", (guint)header.kind);
    g_autofree char *numbers = g_strdup_printf("%u %u\n%u\n", (guint)header.width,
                                               (guint)header.height, (guint)header.white);

    sg_writer_put_text(writer, kind);
    sg_mark_write(writer, assembly->mark);
    if (assembly->source)
        take_header(&(Cursor){assembly->source, 0, &unused, writer});
    sg_writer_put_text(writer, numbers);
    sg_writer_copy(writer, draft.reader, sg_extent_between(draft.at, draft.reader->size));
}

const SgContainer sg_pnm_container = {inspect, assemble, NULL, NULL};
