/* What an owner runs to learn whether a card computes rightly, and how fast. */
#include "engine/run/device-backend.h"

#include "base/i18n.h"
#include "engine/run/probe.h"
#include "engine/run/self-check.h"
#include "fallback/cpu-backend.h"

#include <math.h>

#define SIDE_PX 70 /* several work groups of each kernel, and no multiple of one */
#define PHOTO_PIXELS 24e6
#define SAMPLE_TYPES (SG_SAMPLE_DOUBLE + 1)

typedef void (*Print)(const char *line);

G_GNUC_PRINTF(2, 3) static void say(Print print, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    print(line);
}

typedef struct {
    double difference, card_seconds, cpu_seconds;
    gboolean is_repeatable;
} Figures;

static gboolean measure(SgBackend *card, SgBackend *cpu, SgProbe probe, Figures *figures,
                        GError **error)
{
    SgProbe in_tiles = probe;

    in_tiles.tile_px = SIDE_PX / 2;
    g_autoptr(GBytes) expected = sg_probe_run(cpu, probe, error);
    g_autoptr(GBytes) actual = expected ? sg_probe_run(card, probe, error) : NULL;
    g_autoptr(GBytes) again = actual ? sg_probe_run(card, in_tiles, error) : NULL;
    if (!again)
        return FALSE;
    figures->difference = sg_probe_difference(probe, actual, expected);
    figures->is_repeatable = g_bytes_equal(actual, again);
    probe.type = SG_SAMPLE_U8;
    return sg_probe_time(card, probe, 0, &figures->card_seconds, error) &&
           sg_probe_time(cpu, probe, 0, &figures->cpu_seconds, error);
}

static gboolean report_on_probe(SgBackend *card, SgBackend *cpu, SgProbe probe, Print print)
{
    g_autoptr(GError) error = NULL;
    Figures figures;

    if (!measure(card, cpu, probe, &figures, &error)) {
        say(print, "  %-18s %s", probe.label, error->message);
        return FALSE;
    }

    const gboolean is_right = figures.difference <= SG_MAX_DEVICE_DIFFERENCE;
    const double decibels = 10 * log10(UINT8_MAX * UINT8_MAX / (figures.difference + 1e-10));
    g_autofree char *numbers = g_strdup_printf(
        _("%5.1f dB against the CPU; %7.3f s for 24 megapixels, and on the CPU %7.3f s"), decibels,
        PHOTO_PIXELS * figures.card_seconds, PHOTO_PIXELS * figures.cpu_seconds);
    say(print, "  %-18s %s: %s", probe.label, numbers,
        !is_right                ? _("WRONG")
        : !figures.is_repeatable ? _("NOT REPEATABLE")
                                 : _("right"));
    return is_right && figures.is_repeatable;
}

static gboolean report_on_card(const char *name, Print print)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(SgBackend) card = sg_device_open_untested(name, &error);
    gboolean is_sound = TRUE;
    int row = 0;

    say(print, "%s\t%s", name, card ? card->name : error->message);
    if (!card)
        return FALSE;
    if (card->details)
        say(print, "  %s", card->details);

    g_autoptr(SgBackend) cpu = sg_cpu_kind.open(0, NULL);
    for (SgProbe probe = {.side_px = SIDE_PX}; sg_probe_next(&probe);) {
        probe.type = row++ % SAMPLE_TYPES;
        is_sound &= report_on_probe(card, cpu, probe, print);
    }
    print(is_sound ? _("This device passed every test.")
                   : _("This device failed. Update its driver, or choose another device."));
    return is_sound;
}

gboolean sg_device_report(const char *name, Print print)
{
    if (name && *name && !g_str_equal(name, "auto"))
        return report_on_card(name, print);

    g_autoptr(GError) why_no_card = NULL;
    g_autoptr(GArray) entries = sg_device_list(&why_no_card);
    gboolean is_sound = !why_no_card;

    if (why_no_card)
        say(print, "%s %s", _("There is no graphics card to check."), why_no_card->message);
    for (guint i = 0; i < entries->len; i++) {
        const SgDeviceEntry *entry = &g_array_index(entries, SgDeviceEntry, i);
        if (entry->is_card)
            is_sound &= report_on_card(entry->id, print);
    }
    return is_sound;
}
