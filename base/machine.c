#define _GNU_SOURCE

#include "base/machine.h"

#include <string.h>

#ifdef G_OS_WIN32
#include <windows.h>
#else
#include <sched.h>
#include <unistd.h>
#endif

/* The number after the word `key`, or with NULL at the start. 0 if there is none, as for "max". */
static guint64 read_number(const char *folder, const char *name, const char *key)
{
    g_autofree char *path = g_build_filename(folder, name, NULL), *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return 0;

    g_autofree char *lines = g_strconcat("\n", text, NULL), *start = g_strconcat("\n", key, NULL);
    const char *found = strstr(lines, start);
    gint64 number = found ? g_ascii_strtoll(found + strlen(start), NULL, 10) : 0;
    return MAX(number, 0);
}

static void limit_memory(SgMachine *machine, const char *group, const char *limit_name,
                         const char *used_key)
{
    guint64 limit = read_number(group, limit_name, NULL);
    guint64 used = read_number(group, "memory.stat", used_key);

    if (limit > 0)
        machine->memory_bytes = MIN(machine->memory_bytes, limit - MIN(used, limit));
}

static void limit_cores(SgMachine *machine, guint64 quota_us, guint64 period_us)
{
    if (quota_us > 0 && period_us > 0)
        machine->cores = (int)MIN((guint64)machine->cores, (quota_us + period_us - 1) / period_us);
}

/* A group has the files of either version 2 or version 1. */
static void apply_group(SgMachine *machine, const char *group)
{
    guint64 quota_us = read_number(group, "cpu.max", NULL);
    g_autofree char *before_period = g_strdup_printf("%" G_GUINT64_FORMAT " ", quota_us);

    limit_memory(machine, group, "memory.max", "anon ");
    limit_memory(machine, group, "memory.high", "anon ");
    limit_cores(machine, quota_us, read_number(group, "cpu.max", before_period));

    limit_memory(machine, group, "memory.limit_in_bytes", "total_rss ");
    limit_cores(machine, read_number(group, "cpu.cfs_quota_us", NULL),
                read_number(group, "cpu.cfs_period_us", NULL));
}

void sg_machine_apply_limits(SgMachine *machine, const char *top)
{
    g_autofree char *path = g_build_filename(top, "proc/self/cgroup", NULL), *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return;

    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        /* Its number, its controllers, and the group. The limits of all groups above hold too. */
        g_auto(GStrv) fields = g_strsplit(*line, ":", 3);
        for (char *end; g_strv_length(fields) == 3; *end = '\0') {
            g_autofree char *group =
                g_build_filename(top, "sys/fs/cgroup", fields[1], fields[2], NULL);
            apply_group(machine, group);
            end = strrchr(fields[2], '/');
            if (!end)
                break;
        }
    }
}

static guint64 measure_free_memory(void)
{
#ifdef G_OS_WIN32
    MEMORYSTATUSEX status = {.dwLength = sizeof status};
    GlobalMemoryStatusEx(&status);
    return status.ullAvailPhys;
#elif defined(__linux__)
    return 1024 * read_number("/proc", "meminfo", "MemAvailable:");
#else
    /* macOS counts next to nothing as free. */
    return (guint64)sysconf(_SC_PHYS_PAGES) * (guint64)sysconf(_SC_PAGESIZE) / 2;
#endif
}

SgMachine sg_machine_measure(void)
{
    SgMachine machine = {(int)g_get_num_processors(), measure_free_memory()};

#ifdef __linux__
    cpu_set_t allowed;

    /* Slurm confines a job in this way, of which Debian 12's GLib takes no notice. */
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        machine.cores = CPU_COUNT(&allowed);
    sg_machine_apply_limits(&machine, "/");
#endif
    return machine;
}
