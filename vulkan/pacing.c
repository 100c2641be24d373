#include "vulkan/pacing.h"

/* Until a pipeline has been timed. The slowest cards of Vulkan 1.3 peak at about 10^11 a second. */
#define UNKNOWN_SECONDS_PER_WORK 2e-11

static double seconds_in_last_submission(const GArray *dispatches)
{
    double seconds = 0;

    for (guint i = dispatches->len; i-- > 0;) {
        const SgVulkanDispatch *dispatch = &g_array_index(dispatches, SgVulkanDispatch, i);

        seconds += dispatch->seconds;
        if (dispatch->starts_submission)
            break;
    }
    return seconds;
}

void sg_vulkan_pace(GArray *dispatches, SgVulkanDispatch whole)
{
    const double known = whole.pipeline->seconds_per_work;
    const double row_seconds =
        whole.launch.row_work * (known > 0 ? known : UNKNOWN_SECONDS_PER_WORK);
    const int rows = whole.launch.grid[1];
    const int most_rows = (int)CLAMP(SG_VULKAN_SUBMISSION_SECONDS / row_seconds, 1, rows);
    const int even_rows = sg_divide_up(rows, sg_divide_up(rows, most_rows));

    for (int first = 0; first < rows; first += even_rows) {
        SgVulkanDispatch band = whole;

        band.first_row = first;
        band.rows = MIN(even_rows, rows - first);
        band.seconds = band.rows * row_seconds;
        band.starts_submission =
            dispatches->len == 0 ||
            seconds_in_last_submission(dispatches) + band.seconds > SG_VULKAN_SUBMISSION_SECONDS;
        g_array_append_val(dispatches, band);
    }
}

/* A small tile leaves most of a card idle, so the next errs towards short submissions. */
void sg_vulkan_learn_pace(const GArray *dispatches)
{
    const SgVulkanDispatch *all = &g_array_index(dispatches, SgVulkanDispatch, 0);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < dispatches->len; i++) {
        double seconds = 0, work = 0;

        if (!g_hash_table_add(seen, all[i].pipeline))
            continue;
        for (guint k = i; k < dispatches->len; k++) {
            if (all[k].pipeline == all[i].pipeline) {
                seconds += all[k].seconds;
                work += all[k].rows * all[k].launch.row_work;
            }
        }
        all[i].pipeline->seconds_per_work = seconds / work;
    }
}
