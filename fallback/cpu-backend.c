/* All threads work on one command or chain at a time, part by part. Whoever ends the last part
 * moves on to the next, so no thread directs the others. */
#include "fallback/cpu-backend.h"

#include "base/allocate.h"
#include "base/i18n.h"
#include "base/threads.h"
#include "fallback/chain.h"

#define TILE_PX 1536
#define SPIN_MICROSECONDS 1000
#define LOCK_TRIES 200
#define BUDGET_BYTES ((gsize)320 << 20)

typedef struct CpuBackend CpuBackend;

typedef struct {
    CpuBackend *cpu;
    GThread *thread;
    SgWorker worker;
} Thread;

struct CpuBackend {
    SgRowLock locks[SG_ROW_LOCKS];
    const SgCpuStages *stages;
    SgBackend backend;
    Thread *threads;
    int thread_count;
    int lead_bytes; /* allocated before this structure, to align it */
    void *memory;
    gsize memory_bytes;

    GMutex mutex; /* guards all below */
    GCond has_work, slot_ended;
    const SgProgram *programs[SG_SLOTS]; /* those that have not ended */
    double seconds[SG_SLOTS];
    int slot; /* the one being computed, or -1 */
    guint command;
    SgChain chain; /* that starts with it */
    int part_count, next_part, running_parts;
    gint64 start_time;
    gboolean is_closing;
    gint commands_started; /* atomic, and read without the mutex */
};

static CpuBackend *cpu_of(SgBackend *backend)
{
    return (CpuBackend *)((char *)backend - offsetof(CpuBackend, backend));
}

static const SgCommand *current_command(const CpuBackend *cpu)
{
    return &g_array_index(cpu->programs[cpu->slot]->commands, SgCommand, cpu->command);
}

static void start_command(CpuBackend *cpu, guint command)
{
    cpu->command = command;
    cpu->chain = sg_chain_find(cpu->stages, current_command(cpu));
    cpu->part_count = cpu->chain.count > 0
                          ? sg_chain_part_count(cpu->chain, cpu->thread_count)
                          : sg_cpu_part_count(current_command(cpu), cpu->thread_count);
    cpu->next_part = 0;
    g_atomic_int_inc(&cpu->commands_started);
    g_cond_broadcast(&cpu->has_work);
}

static void start_slot(CpuBackend *cpu, int slot)
{
    cpu->slot = cpu->programs[slot] ? slot : -1;
    cpu->start_time = g_get_monotonic_time();
    if (cpu->slot >= 0)
        start_command(cpu, 0);
}

static void end_command(CpuBackend *cpu)
{
    const SgProgram *program = cpu->programs[cpu->slot];
    const guint next = cpu->command + MAX(cpu->chain.count, 1);

    if (program && next < program->commands->len) {
        start_command(cpu, next);
        return;
    }
    cpu->seconds[cpu->slot] = (double)(g_get_monotonic_time() - cpu->start_time) / G_USEC_PER_SEC;
    cpu->programs[cpu->slot] = NULL;
    g_cond_signal(&cpu->slot_ended);
    start_slot(cpu, (cpu->slot + 1) % SG_SLOTS);
}

/* All threads want the mutex when a command starts, each for a moment. Asleep, they would have to
 * wake one another in turn. */
static void lock_soon(CpuBackend *cpu)
{
    for (int i = 0; i < LOCK_TRIES; i++) {
        if (g_mutex_trylock(&cpu->mutex))
            return;
        g_thread_yield();
    }
    g_mutex_lock(&cpu->mutex);
}

/* The next command is usually a part's time away, and waking from sleep takes about as long. */
static void wait_for_work(CpuBackend *cpu)
{
    if (cpu->slot >= 0) {
        gint seen = g_atomic_int_get(&cpu->commands_started);
        gint64 end = g_get_monotonic_time() + SPIN_MICROSECONDS;

        g_mutex_unlock(&cpu->mutex);
        while (g_atomic_int_get(&cpu->commands_started) == seen && g_get_monotonic_time() < end)
            g_thread_yield();
        lock_soon(cpu);
        if (g_atomic_int_get(&cpu->commands_started) != seen || cpu->is_closing)
            return;
    }
    g_cond_wait(&cpu->has_work, &cpu->mutex);
}

static void run_part(const Thread *thread, const SgCommand *command, SgChain chain, int index)
{
    const CpuBackend *cpu = thread->cpu;

    if (chain.count > 0) {
        sg_chain_run(cpu->stages, &thread->worker, chain,
                     sg_chain_part(chain, cpu->thread_count, index));
        return;
    }
    const SgRect part = sg_cpu_part(command, cpu->thread_count, index);
    if (sg_rect_area(part) > 0)
        cpu->stages->run[command->stage](&thread->worker, command, part);
}

static gpointer work(gpointer data)
{
    Thread *thread = data;
    CpuBackend *cpu = thread->cpu;

    g_mutex_lock(&cpu->mutex);
    while (!cpu->is_closing) {
        if (cpu->next_part == cpu->part_count) {
            wait_for_work(cpu);
            continue;
        }
        const SgCommand *command = current_command(cpu);
        const SgChain chain = cpu->chain;
        const int index = cpu->next_part++;
        cpu->running_parts++;
        g_mutex_unlock(&cpu->mutex);

        run_part(thread, command, chain, index);

        lock_soon(cpu);
        if (--cpu->running_parts == 0 && cpu->next_part == cpu->part_count)
            end_command(cpu);
    }
    g_mutex_unlock(&cpu->mutex);
    return NULL;
}

/* Fewer threads than wanted will do. */
static gboolean start_threads(CpuBackend *cpu, GError **error)
{
    for (int i = 0; i < cpu->thread_count; i++) {
        Thread *thread = &cpu->threads[i];
        thread->cpu = cpu;
        if (!thread->thread)
            thread->thread = g_thread_try_new("stillgrain-cpu", work, thread, i ? NULL : error);
        if (!thread->thread)
            return i > 0;
    }
    return TRUE;
}

static uint8_t *reserve(SgBackend *backend, G_GNUC_UNUSED gsize shared_bytes, gsize total_bytes,
                        GError **error)
{
    CpuBackend *cpu = cpu_of(backend);
    gsize scratch_bytes = cpu->thread_count * SG_SCRATCH_BYTES;
    gsize windows = sg_memory_align(total_bytes);
    gsize bytes =
        SG_MEMORY_ALIGNMENT + scratch_bytes + windows + cpu->thread_count * SG_CHAIN_WINDOW_BYTES;

    if (bytes > cpu->memory_bytes) {
        g_free(cpu->memory);
        cpu->memory = sg_allocate(bytes, error);
        cpu->memory_bytes = cpu->memory ? bytes : 0;
    }
    if (!cpu->memory)
        return NULL;

    uint8_t *start = sg_memory_align_pointer(cpu->memory);
    sg_ask_for_huge_pages(start + scratch_bytes, total_bytes);
    for (int i = 0; i < cpu->thread_count; i++)
        cpu->threads[i].worker =
            (SgWorker){start + scratch_bytes, start + i * SG_SCRATCH_BYTES, cpu->locks,
                       .windows = windows + i * SG_CHAIN_WINDOW_BYTES};
    return start_threads(cpu, error) ? start + scratch_bytes : NULL;
}

static gboolean submit(SgBackend *backend, int slot, const SgProgram *program,
                       G_GNUC_UNUSED GError **error)
{
    CpuBackend *cpu = cpu_of(backend);

    g_mutex_lock(&cpu->mutex);
    cpu->programs[slot] = program;
    if (cpu->slot < 0)
        start_slot(cpu, slot);
    g_mutex_unlock(&cpu->mutex);
    return TRUE;
}

static gboolean finish(SgBackend *backend, int slot, double *kernel_seconds,
                       G_GNUC_UNUSED GError **error)
{
    CpuBackend *cpu = cpu_of(backend);

    g_mutex_lock(&cpu->mutex);
    while (cpu->programs[slot])
        g_cond_wait(&cpu->slot_ended, &cpu->mutex);
    *kernel_seconds += cpu->seconds[slot];
    g_mutex_unlock(&cpu->mutex);
    return TRUE;
}

static void abandon(SgBackend *backend)
{
    CpuBackend *cpu = cpu_of(backend);

    g_mutex_lock(&cpu->mutex);
    memset(cpu->programs, 0, sizeof cpu->programs);
    cpu->next_part = cpu->part_count;
    while (cpu->running_parts > 0)
        g_cond_wait(&cpu->slot_ended, &cpu->mutex);
    cpu->slot = -1;
    g_mutex_unlock(&cpu->mutex);
}

static void free_backend(SgBackend *backend)
{
    CpuBackend *cpu = cpu_of(backend);

    g_mutex_lock(&cpu->mutex);
    cpu->is_closing = TRUE;
    g_cond_broadcast(&cpu->has_work);
    g_mutex_unlock(&cpu->mutex);
    for (int i = 0; i < cpu->thread_count; i++)
        g_clear_pointer(&cpu->threads[i].thread, g_thread_join);

    for (int i = 0; i < SG_ROW_LOCKS; i++)
        g_mutex_clear(&cpu->locks[i].mutex);
    g_mutex_clear(&cpu->mutex);
    g_cond_clear(&cpu->has_work);
    g_cond_clear(&cpu->slot_ended);
    g_free(cpu->threads);
    g_free(cpu->memory);
    g_free(backend->name);
    g_free((guint8 *)cpu - cpu->lead_bytes);
}

SgBackend *sg_cpu_backend_new(const SgCpuStages *stages, int threads)
{
    guint8 *block = g_malloc0(sizeof(CpuBackend) + SG_CACHE_LINE);
    CpuBackend *cpu = (CpuBackend *)(block + -(guintptr)block % SG_CACHE_LINE);

    cpu->lead_bytes = (int)((guint8 *)cpu - block);
    cpu->backend = (SgBackend){
        .name = g_strdup_printf(
            g_dngettext(GETTEXT_PACKAGE, "CPU (%d thread, %s)", "CPU (%d threads, %s)", threads),
            threads, stages->name),
        .network_format = stages->format,
        .tile_px = TILE_PX,
        .budget_bytes = BUDGET_BYTES,
        .reserve = reserve,
        .submit = submit,
        .finish = finish,
        .abandon = abandon,
        .free = free_backend,
    };
    cpu->stages = stages;
    cpu->threads = g_new0(Thread, threads);
    cpu->thread_count = threads;
    cpu->slot = -1;
    for (int i = 0; i < SG_ROW_LOCKS; i++)
        g_mutex_init(&cpu->locks[i].mutex);
    g_mutex_init(&cpu->mutex);
    g_cond_init(&cpu->has_work);
    g_cond_init(&cpu->slot_ended);
    return &cpu->backend;
}

static SgBackend *open_cpu(G_GNUC_UNUSED int number, G_GNUC_UNUSED GError **error)
{
    return sg_cpu_backend_new(sg_cpu_stages_get(0), sg_threads_count());
}

static GStrv list_cpu(GError **error)
{
    g_autoptr(SgBackend) cpu = open_cpu(0, error);
    return g_strdupv((char *[]){cpu->name, NULL});
}

const SgBackendKind sg_cpu_kind = {.name = "cpu", .list = list_cpu, .open = open_cpu};
