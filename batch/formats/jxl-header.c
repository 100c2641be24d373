#include "batch/formats/jxl-header.h"

enum {
    CHANNEL_ALPHA = 0,
    CHANNEL_DEPTH = 1,
    CHANNEL_SPOT = 2,
    CHANNEL_BLACK = 4,
    CHANNEL_SENSOR = 5,
    SPACE_RGB = 0,
    SPACE_XYB = 2,
    WHITE_D65 = 1,
    CUSTOM = 2, /* a white, or primaries */
    PRIMARIES_P3 = 11,
};

typedef struct {
    const guint8 *bytes;
    gsize length, place; /* in bytes, and in bits */
} Bits;

/* Two bits choose one of four ways to write a number, each an offset plus some bits. */
typedef struct {
    guint32 offset;
    int bits;
} Ways[4];

static guint32 take(Bits *bits, int count)
{
    guint32 number = 0;

    for (int i = 0; i < count; i++, bits->place++) {
        if (bits->place / 8 < bits->length)
            number |= (guint32)(bits->bytes[bits->place / 8] >> bits->place % 8 & 1) << i;
    }
    return number;
}

static guint32 take_number(Bits *bits, const Ways ways)
{
    guint32 way = take(bits, 2);
    return ways[way].offset + take(bits, ways[way].bits);
}

static int take_choice(Bits *bits)
{
    return (int)take_number(bits, (Ways){{0, 0}, {1, 0}, {2, 4}, {18, 6}});
}

static guint64 take_side(Bits *bits, gboolean is_small)
{
    return is_small ? 8 * (take(bits, 5) + 1)
                    : take_number(bits, (Ways){{1, 9}, {1, 13}, {1, 18}, {1, 30}});
}

static void take_size(Bits *bits, guint64 *width, guint64 *height)
{
    static const guint8 ratios[][2] = {{0, 0}, {1, 1},  {12, 10}, {4, 3},
                                       {3, 2}, {16, 9}, {5, 4},   {2, 1}};
    gboolean is_small = take(bits, 1) != 0;

    *height = take_side(bits, is_small);
    const guint8 *ratio = ratios[take(bits, 3)];
    *width = ratio[1] == 0 ? take_side(bits, is_small) : *height * ratio[0] / ratio[1];
}

static void skip_preview(Bits *bits)
{
    static const Ways sides[] = {{{1, 6}, {65, 8}, {321, 10}, {1345, 12}},
                                 {{16, 0}, {32, 0}, {1, 5}, {33, 9}}};
    guint32 is_in_eighths = take(bits, 1);

    take_number(bits, sides[is_in_eighths]);
    if (take(bits, 3) == 0)
        take_number(bits, sides[is_in_eighths]);
}

static int take_depth(Bits *bits, gboolean *is_float)
{
    *is_float = take(bits, 1) != 0;
    if (!*is_float)
        return (int)take_number(bits, (Ways){{8, 0}, {10, 0}, {12, 0}, {1, 6}});
    int depth = (int)take_number(bits, (Ways){{32, 0}, {16, 0}, {24, 0}, {1, 6}});
    take(bits, 4); /* of the exponent */
    return depth;
}

static void take_channel(Bits *bits, SgFileFacts *facts)
{
    int type = CHANNEL_ALPHA;
    gboolean is_premultiplied = FALSE, is_float = FALSE;

    if (!take(bits, 1)) {
        type = take_choice(bits);
        take_depth(bits, &is_float);
        take_number(bits, (Ways){{0, 0}, {3, 0}, {4, 0}, {1, 3}}); /* its reduction */
        gsize name_bytes = take_number(bits, (Ways){{0, 0}, {0, 4}, {16, 5}, {48, 10}});
        bits->place += 8 * name_bytes + (type == CHANNEL_SPOT ? 64 : 0);
        is_premultiplied = type == CHANNEL_ALPHA && take(bits, 1);
        if (type == CHANNEL_SENSOR)
            take_number(bits, (Ways){{1, 0}, {0, 2}, {3, 4}, {19, 8}});
    }
    if (type == CHANNEL_ALPHA && facts->alpha == SG_ALPHA_NONE)
        facts->alpha = is_premultiplied ? SG_ALPHA_PREMULTIPLIED : SG_ALPHA_STRAIGHT;
    else if (type == CHANNEL_BLACK)
        facts->parts |= SG_PART_CMYK;
    else
        facts->parts |= type == CHANNEL_DEPTH ? SG_PART_DEPTH_MAP : SG_PART_EXTRA_CHANNELS;
}

static double take_coordinate(Bits *bits)
{
    guint32 number =
        take_number(bits, (Ways){{0, 19}, {1 << 19, 19}, {1 << 20, 20}, {1 << 21, 21}});
    return (number & 1 ? -(number + 1.0) : number) / 2e6;
}

static SgChromaticity take_chromaticity(Bits *bits)
{
    double x = take_coordinate(bits);
    return (SgChromaticity){x, take_coordinate(bits)};
}

static void take_colors(Bits *bits, SgFileFacts *facts)
{
    SgChromaticity custom[3] = {{0}};

    if (take(bits, 1))
        return;
    facts->has_icc_profile = take(bits, 1) != 0;
    int space = take_choice(bits);
    if (facts->has_icc_profile && !(facts->parts & SG_PART_CMYK))
        facts->parts |= SG_PART_PROFILE;
    if (facts->has_icc_profile || space == SPACE_XYB)
        return;

    int white = take_choice(bits);
    if (white == CUSTOM)
        take_chromaticity(bits);
    int primaries = space == SPACE_RGB ? take_choice(bits) : SG_PRIMARIES_SRGB;
    for (int i = 0; i < 3 && primaries == CUSTOM; i++)
        custom[i] = take_chromaticity(bits);
    int curve = take(bits, 1) ? SG_CURVE_UNKNOWN : take_choice(bits);

    facts->code_points =
        (SgCodePoints){primaries == PRIMARIES_P3 ? SG_PRIMARIES_P3 : primaries, curve};
    if (primaries != SG_PRIMARIES_SRGB || white != WHITE_D65)
        facts->parts |= SG_PART_PROFILE;
    /* For these GIMP's loader looks no further, and takes sRGB's primaries. */
    if (white == WHITE_D65 && (curve == SG_CURVE_SRGB || curve == SG_CURVE_LINEAR)) {
        for (int i = 0; i < 3; i++)
            facts->primaries[i] = custom[i];
        sg_facts_set_primaries(facts, facts->code_points.primaries);
    }
}

int sg_jxl_inspect_header(GBytes *head, SgReader *reader, SgFileFacts *facts)
{
    Bits bits = {g_bytes_get_data(head, NULL), g_bytes_get_size(head), .place = 16};
    guint64 width = 0, height = 0;
    gboolean is_float = FALSE;
    int orientation = 1;

    take_size(&bits, &width, &height);
    sg_facts_set_size(facts, reader, width, height);
    facts->bits = 8;
    facts->is_lossy = facts->is_loaded_as_srgb = TRUE;
    if (take(&bits, 1))
        return orientation;
    if (take(&bits, 1)) {
        orientation += (int)take(&bits, 3);
        if (take(&bits, 1))
            take_size(&bits, &width, &height); /* to show it at */
        if (take(&bits, 1))
            skip_preview(&bits);
        if (take(&bits, 1))
            sg_refuse_animation(reader);
    }
    facts->bits = take_depth(&bits, &is_float);
    facts->parts |= is_float ? SG_PART_FLOATS : 0;
    take(&bits, 1); /* whether 16 bits are enough to decode it */
    for (guint32 count = take_number(&bits, (Ways){{0, 0}, {1, 0}, {2, 4}, {1, 12}}); count > 0;
         count--)
        take_channel(&bits, facts);
    facts->is_lossy = facts->is_loaded_as_srgb = take(&bits, 1) != 0; /* it is coded as XYB */
    take_colors(&bits, facts);
    return orientation;
}
