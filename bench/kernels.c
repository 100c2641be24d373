/* bench-kernels DEVICE [SIDE [ROWS]]: for each method, the kernels' time on a square picture, in
 * all and by kernel, as a Markdown table. CUDA gives only the first; bench/run --kernels has the
 * rest. ROWS is a pattern, such as "adaptive*". */
#include "engine/run/device-backend.h"
#include "engine/run/probe.h"

#include <stdio.h>
#include <stdlib.h>

#define SIDE_PX 4900 /* 24 megapixels */

typedef struct {
    const char *kernel;
    double seconds;
} Total;

static int compare_totals(gconstpointer a, gconstpointer b)
{
    const double first = ((const Total *)a)->seconds, second = ((const Total *)b)->seconds;
    return (first < second) - (first > second);
}

static void print_launches(const GArray *log)
{
    g_autoptr(GArray) totals = g_array_new(FALSE, FALSE, sizeof(Total));
    double submission = 0, longest = 0;

    for (guint i = 0; i < log->len; i++) {
        const SgLaunchTime *launch = &g_array_index(log, SgLaunchTime, i);
        guint place = 0;

        submission = (launch->starts_submission ? 0 : submission) + launch->seconds;
        longest = MAX(longest, submission);
        while (place < totals->len && g_array_index(totals, Total, place).kernel != launch->kernel)
            place++;
        if (place == totals->len)
            g_array_append_val(totals, ((Total){launch->kernel, 0}));
        g_array_index(totals, Total, place).seconds += launch->seconds;
    }
    g_array_sort(totals, compare_totals);
    printf(log->len ? " %.2f |" : " |", 1000 * longest);
    for (guint i = 0; i < totals->len; i++) {
        const Total *total = &g_array_index(totals, Total, i);
        printf("%s %s %.2f", i ? "," : "", total->kernel, 1000 * total->seconds);
    }
    puts(" |");
}

/* The first run compiles the kernels, and lets the back end learn their speed. */
static gboolean print_row(SgBackend *backend, SgProbe probe, GError **error)
{
    g_autoptr(GArray) log = g_array_new(FALSE, FALSE, sizeof(SgLaunchTime));
    double seconds = 0;

    for (int run = 0; run < 2; run++) {
        backend->launch_log = run ? log : NULL;
        if (!sg_probe_time_whole(backend, probe, &seconds, error))
            return FALSE;
    }
    printf(" %.2f |", 1000 * seconds);
    print_launches(log);
    return TRUE;
}

static gboolean print_table(const char *device, int side_px, const char *rows, GError **error)
{
    g_autoptr(SgBackend) backend = sg_device_open_untested(device, error);

    if (!backend)
        return FALSE;
    printf("\n%s, %dx%d RGB in floats. %s\n\n", backend->name, side_px, side_px,
           backend->details ? backend->details : "");
    puts("| | All kernels, ms | Longest submission, ms | Kernels, ms |\n| --- | --- | --- | --- |");
    for (SgProbe probe = {0}; sg_probe_next(&probe);) {
        if (!g_pattern_match_simple(rows, probe.label))
            continue;
        probe.type = SG_SAMPLE_FLOAT;
        probe.side_px = side_px;
        printf("| %s |", probe.label);
        if (!print_row(backend, probe, error))
            return FALSE;
    }
    return TRUE;
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    guint64 side_px = SIDE_PX;

    if (argc >= 2 &&
        (argc == 2 || g_ascii_string_to_unsigned(argv[2], 10, 1, 20000, &side_px, &error)) &&
        print_table(argv[1], (int)side_px, argc > 3 ? argv[3] : "*", &error))
        return EXIT_SUCCESS;
    g_printerr("%s\n", error ? error->message : "Usage: bench-kernels DEVICE [SIDE [ROWS]]");
    return EXIT_FAILURE;
}
