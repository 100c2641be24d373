/* How many jobs a batch gets on machines that this one is not. */
#define _GNU_SOURCE

#include "batch/work/item.h"
#include "command/sizing.h"

#include <glib/gstdio.h>

#ifdef __linux__
#include <sched.h>
#endif

#define MEGABYTE ((guint64)1000000)
#define GIGABYTE (1000 * MEGABYTE)

/* `files` holds pairs of a path and its text, and ends with NULL. */
static SgMachine limit_by(const char *const *files)
{
    SgMachine machine = {64, 500 * GIGABYTE};

    for (; *files; files += 2) {
        g_autofree char *path = g_build_filename(g_get_user_cache_dir(), files[0], NULL);
        g_autofree char *folder = g_path_get_dirname(path);
        g_assert_cmpint(g_mkdir_with_parents(folder, 0700), ==, 0);
        g_assert_true(g_file_set_contents(path, files[1], -1, NULL));
    }
    sg_machine_apply_limits(&machine, g_get_user_cache_dir());
    return machine;
}

/* The job has the limits, and the step within it has none. Cached files count as free. */
static void test_slurm(void)
{
    /* clang-format off */
    SgMachine machine = limit_by((const char *[]){
        "proc/self/cgroup", "0::/slurm/job/step\n",
        "sys/fs/cgroup/slurm/job/step/memory.max", "max\n",
        "sys/fs/cgroup/slurm/job/step/cpu.max", "max 100000\n",
        "sys/fs/cgroup/slurm/job/memory.max", "4000000000\n",
        "sys/fs/cgroup/slurm/job/memory.stat", "inactive_anon 7\nanon 1000000000\nfile 2000000000\n",
        "sys/fs/cgroup/slurm/job/cpu.max", "250000 100000\n",
        "sys/fs/cgroup/slurm/memory.max", "64000000000\n",
        NULL});
    /* clang-format on */

    g_assert_cmpuint(machine.memory_bytes, ==, 3 * GIGABYTE);
    g_assert_cmpint(machine.cores, ==, 3);
}

/* Version 1, where the container sees its own group at the top, under the host's name for it. */
static void test_old_container(void)
{
    /* clang-format off */
    SgMachine machine = limit_by((const char *[]){
        "proc/self/cgroup", "5:memory:/docker/a:b\n3:cpu,cpuacct:/docker/a:b\n0::/\n",
        "sys/fs/cgroup/memory/memory.limit_in_bytes", "2000000000\n",
        "sys/fs/cgroup/memory/memory.stat", "rss 1\ntotal_rss_huge 2\ntotal_rss 500000000\n",
        "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n",
        "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n",
        NULL});
    /* clang-format on */

    g_assert_cmpuint(machine.memory_bytes, ==, 1500 * MEGABYTE);
    g_assert_cmpint(machine.cores, ==, 64);
}

static void test_counts(void)
{
    const SgMachine server = {16, 100 * GIGABYTE}, capped = {16, 4 * GIGABYTE};
    const SgDemand photos = {96, 1, 300, 100 * MEGABYTE, 100 * MEGABYTE};
    const SgDemand large = {96, 1, 3000, 1200 * MEGABYTE, 1200 * MEGABYTE};
    const SgDemand with_panorama = {96, 1, 300, 100 * MEGABYTE, 2000 * MEGABYTE};
    const SgDemand thumbnails = {5, 1, 1.5, MEGABYTE, MEGABYTE};
    const SgDemand on_cards = {5, 4, 1.5, MEGABYTE, MEGABYTE};

    g_assert_cmpuint(sg_sizing_count_jobs(server, photos, 0), ==, 16);
    g_assert_cmpuint(sg_sizing_count_jobs(capped, photos, 0), ==, 4);
    g_assert_cmpuint(sg_sizing_count_jobs(capped, large, 0), ==, 1);
    g_assert_cmpuint(sg_sizing_count_jobs(capped, with_panorama, 0), ==, 2);
    g_assert_cmpuint(sg_sizing_count_jobs((SgMachine){16, 0}, photos, 0), ==, 1);
    g_assert_cmpuint(sg_sizing_count_jobs(server, thumbnails, 0), ==, 1);
    g_assert_cmpuint(sg_sizing_count_jobs(server, on_cards, 0), ==, 4);
    g_assert_cmpuint(sg_sizing_count_jobs(server, thumbnails, 3), ==, 3);
    g_assert_cmpuint(sg_sizing_count_jobs(server, thumbnails, 30), ==, 5);
    g_assert_cmpuint(sg_sizing_count_seats(GIGABYTE), ==, 1);
    g_assert_cmpuint(sg_sizing_count_seats(8 * GIGABYTE), ==, 5);
}

/* GIMP's exporter alone was seen to hold 49 bytes for each pixel of an AVIF. */
static void test_hungry_encoder(void)
{
    const SgMachine laptop = {16, 16 * GIGABYTE};
    const guint64 pixels = 24000000, job_bytes = 500 * MEGABYTE + 49 * pixels;
    SgItem item = {.output_format = sg_file_format_named("avif"),
                   .pixels = pixels,
                   .picture_bytes = 3 * pixels};
    guint64 bytes = sg_item_weigh(&item, 0);
    guint count = sg_sizing_count_jobs(laptop, (SgDemand){96, 1, 3000, bytes, bytes}, 0);

    g_assert_cmpuint(count * job_bytes, <, laptop.memory_bytes);
    g_assert_cmpuint(count, >, 4);
}

#ifdef __linux__
static void test_confined_to_one_core(void)
{
    cpu_set_t one;

    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    g_assert_no_errno(sched_setaffinity(0, sizeof one, &one));
    g_assert_cmpint(sg_machine_measure().cores, ==, 1);
}
#endif

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
    g_test_add_func("/sizing/slurm", test_slurm);
    g_test_add_func("/sizing/old-container", test_old_container);
    g_test_add_func("/sizing/counts", test_counts);
    g_test_add_func("/sizing/hungry-encoder", test_hungry_encoder);
#ifdef __linux__
    g_test_add_func("/sizing/confined-to-one-core", test_confined_to_one_core);
#endif
    return g_test_run();
}
