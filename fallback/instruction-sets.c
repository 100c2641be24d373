/* Finds what this processor can run, and joins the vector stages with an integer kernel. */
#define _DEFAULT_SOURCE /* for syscall() */
#include "fallback/integer-stage.h"

#if defined(__linux__) && defined(__x86_64__)
#include <sys/syscall.h>
#include <unistd.h>
#elif defined(__linux__) && defined(__aarch64__)
#include <sys/auxv.h>
#endif

#define MAX_SETS 6

extern const SgCpuStages sg_stages_baseline, sg_stages_avx2, sg_stages_avx512;

typedef struct {
    SgCpuStages sets[MAX_SETS];
    int count;
} List;

static void add(List *list, const char *name, const SgCpuStages *vectors,
                const SgNetworkFormat *format, SgStageFunc *integers)
{
    SgCpuStages *set = &list->sets[list->count++];

    *set = *vectors;
    set->name = name;
    set->format = format;
    set->run[SG_STAGE_INTEGERS] = integers;
}

#ifdef __x86_64__

#ifdef __linux__
/* Linux makes room for the tile registers only in a process that has asked. */
static gboolean may_use_amx(void)
{
    const int request_permission = 0x1023, tile_data = 18;

    return __builtin_cpu_supports("amx-tile") && __builtin_cpu_supports("amx-int8") &&
           syscall(SYS_arch_prctl, request_permission, tile_data) == 0;
}
#endif

static void find_sets(List *list)
{
    const gboolean has_avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    const gboolean has_avx512 = has_avx2 && __builtin_cpu_supports("avx512vl") &&
                                __builtin_cpu_supports("avx512dq") &&
                                __builtin_cpu_supports("avx512bw");

#ifdef __linux__
    if (has_avx512 && may_use_amx())
        add(list, "AMX", &sg_stages_avx512, &sg_amx_format, sg_integers_amx);
#endif
    if (has_avx512 && __builtin_cpu_supports("avx512vnni"))
        add(list, "AVX-512 VNNI", &sg_stages_avx512, &sg_word_format, sg_integers_avx512_vnni);
    else if (has_avx512)
        add(list, "AVX-512", &sg_stages_avx512, &sg_word_format, sg_integers_avx2);
    if (has_avx2 && __builtin_cpu_supports("avxvnni"))
        add(list, "AVX-VNNI", &sg_stages_avx2, &sg_word_format, sg_integers_avx_vnni);
    if (has_avx2)
        add(list, "AVX2", &sg_stages_avx2, &sg_word_format, sg_integers_avx2);
    add(list, "baseline", &sg_stages_baseline, &sg_word_format, sg_integers_sse2);
}

#elif defined(__aarch64__)

/* Without dot products, integers are no faster than floats. */
static void find_sets(List *list)
{
#ifdef __linux__
    if (getauxval(AT_HWCAP) & HWCAP_ASIMDDP)
        add(list, "NEON dot", &sg_stages_baseline, &sg_byte_format, sg_integers_neon_dot);
#endif
    add(list, "NEON", &sg_stages_baseline, &sg_winograd_squares, NULL);
}

#else

static void find_sets(List *list)
{
    add(list, "baseline", &sg_stages_baseline, &sg_winograd_squares, NULL);
}

#endif

const SgCpuStages *sg_cpu_stages_get(int rank)
{
    static List list;
    static GMutex mutex;

    g_mutex_lock(&mutex);
    if (list.count == 0)
        find_sets(&list);
    g_mutex_unlock(&mutex);
    return rank < list.count ? &list.sets[rank] : NULL;
}
