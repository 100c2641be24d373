#include "command/crew.h"

#include "base/i18n.h"
#include "batch/channel/messages.h"
#include "batch/disk/claim.h"
#include "batch/disk/paths.h"
#include "batch/work/devices.h"
#include "command/find-gimp.h"
#include "command/headless.h"
#include "command/signals.h"
#include "command/sizing.h"
#include "command/terminal.h"

/* Its first job starts alone, and tells what it is. */
typedef struct {
    char *id;
    const char *name;   /* interned; NULL until it is known */
    guint64 card_bytes; /* 0 for the CPU */
} Device;

typedef enum {
    STAGE_STARTED,
    STAGE_SET_UP,
    STAGE_READY,
} Stage;

typedef struct {
    SgHeadless *gimp;
    Device *device;
    Stage stage;
    gboolean is_dismissed;
    SgItem *item; /* that it works on */
} Job;

typedef struct {
    SgQueue *queue;
    SgReport *report;
    GStrv program;
    SgSetup setup; /* borrows its settings */
    SgMachine machine;
    gboolean is_automatic, may_convert_pixels;
    GPtrArray *jobs;
    GHashTable *suspects; /* the items that a GIMP has ended on */
    GError *loss;         /* why the last job was lost for good */
} Crew;

static void start_job(Crew *crew, Device *device)
{
    g_clear_error(&crew->loss);
    Job job = {sg_headless_start(crew->program, crew->may_convert_pixels, &crew->loss),
               .device = device};

    if (job.gimp)
        g_ptr_array_add(crew->jobs, g_memdup2(&job, sizeof job));
}

static void dismiss(Job *job)
{
    job->is_dismissed = TRUE;
    sg_channel_hang_up(sg_headless_get_channel(job->gimp));
}

/* Without its message the job would wait for ever. */
static void tell(const Job *job, SgMessageKind kind, GVariant *data)
{
    if (!sg_channel_send(sg_headless_get_channel(job->gimp), kind, data))
        sg_headless_kill(job->gimp);
}

/* Those that stay, and have come as far as `stage`. NULL stands for any device. */
static guint count_jobs(const Crew *crew, const Device *device, Stage stage)
{
    guint count = 0;

    for (guint i = 0; i < crew->jobs->len; i++) {
        const Job *job = crew->jobs->pdata[i];
        count += !job->is_dismissed && job->stage >= stage && (!device || job->device == device);
    }
    return count;
}

static void set_up(const Crew *crew, Job *job)
{
    const Device *device = job->device;
    guint seated_count = count_jobs(crew, device, STAGE_SET_UP);
    SgSetup setup = crew->setup;

    if (crew->is_automatic && device->card_bytes > 0 &&
        seated_count >= sg_sizing_count_seats(device->card_bytes)) {
        dismiss(job);
    } else if (device->name || seated_count == 0) {
        setup.settings.device = device->id;
        setup.shares_device = count_jobs(crew, device, STAGE_STARTED) > 1;
        tell(job, SG_MESSAGE_SETUP, sg_setup_pack(&setup));
        job->stage = STAGE_SET_UP;
    }
}

static void welcome(const Crew *crew, Job *job, GVariant *data)
{
    Device *device = job->device;
    g_autofree char *name = NULL;
    guint64 card_bytes = 0;

    g_variant_get(data, SG_READY_FORMAT, &name, &card_bytes);
    if (!device->name || !*device->name) {
        device->name = g_intern_string(name);
        device->card_bytes = card_bytes;
    }
    /* Most likely the card is full. On another device, this job's results would differ a little. */
    if (!g_str_equal(name, device->name) && count_jobs(crew, device, STAGE_READY) > 0)
        dismiss(job);
    job->stage = STAGE_READY;
    crew->report->job_count = MAX(crew->report->job_count, count_jobs(crew, NULL, STAGE_READY));
}

static void take_result(const Crew *crew, Job *job, GVariant *data)
{
    SgItem *item = g_steal_pointer(&job->item);

    sg_result_unpack(item, data);
    sg_headless_take_warnings(job->gimp, item->warnings);
    if (item->outcome == SG_OUTCOME_NOT_TRIED)
        sg_queue_put_back(crew->queue, item); /* in case the run that has it is killed */
    else
        sg_queue_finish(crew->queue, item);
}

static void hear(const Crew *crew, Job *job)
{
    SgChannel *channel = sg_headless_get_channel(job->gimp);
    SgMessageKind kind = SG_MESSAGE_READY;

    for (GVariant *data; (data = sg_channel_receive(channel, &kind)); g_variant_unref(data)) {
        if (kind == SG_MESSAGE_READY)
            welcome(crew, job, data);
        else if (kind == SG_MESSAGE_PROGRESS)
            sg_queue_advance(crew->queue, job->item, g_variant_get_double(data));
        else
            take_result(crew, job, data);
    }
}

static guint64 weigh(const Crew *crew, SgItem *item)
{
    return sg_item_weigh(item, (int)crew->setup.settings.depth);
}

/* Gives the job the next file if the memory allows. A suspect is tried with no other beside it. */
static void employ(const Crew *crew, Job *job)
{
    SgItem *item = sg_queue_peek(crew->queue);
    guint job_count = count_jobs(crew, NULL, STAGE_STARTED), busy_count = 0;
    if (!item)
        return;

    guint64 bytes = job_count > 1 ? weigh(crew, item) : 0;
    for (guint i = 0; i < crew->jobs->len; i++) {
        SgItem *other = ((Job *)crew->jobs->pdata[i])->item;
        if (!other)
            continue;
        if (g_hash_table_contains(crew->suspects, item) ||
            g_hash_table_contains(crew->suspects, other))
            return;
        bytes += weigh(crew, other);
        busy_count++;
    }
    if (job_count == 1 || sg_sizing_fits(crew->machine, job_count, bytes)) {
        job->item = item;
        sg_headless_take_warnings(job->gimp, NULL);
        tell(job, SG_MESSAGE_ORDER, sg_order_pack(item));
        sg_queue_take(crew->queue, item);
    } else if (busy_count == 0) {
        dismiss(job);
    }
}

static void direct(const Crew *crew, Job *job)
{
    if (job->is_dismissed || job->item)
        return;
    if (sg_queue_count_waiting(crew->queue) == 0)
        dismiss(job);
    else if (job->stage == STAGE_STARTED)
        set_up(crew, job);
    else if (job->stage == STAGE_READY)
        employ(crew, job);
}

/* A file gets two tries, so that a passing lack of memory costs nothing, and a file that always
 * ends GIMP does not keep the others from their turn. */
static void replace(Crew *crew, const Job *job)
{
    g_autofree char *shown = sg_path_display(job->item->output);
    g_autofree char *message =
        g_strdup_printf(_("GIMP ended while it worked on \"%s\". Starting it again."), shown);

    if (g_hash_table_add(crew->suspects, job->item)) {
        sg_queue_put_first(crew->queue, job->item);
    } else {
        sg_item_settle(job->item, SG_OUTCOME_FAILED,
                       _("GIMP ended on it twice, perhaps for lack of memory."));
        sg_queue_finish(crew->queue, job->item);
    }
    if (sg_queue_count_waiting(crew->queue) > 0) {
        sg_complain(message);
        start_job(crew, job->device);
    }
}

static void explain_loss(Crew *crew, const Job *job)
{
    g_autofree char *last_words = sg_headless_get_last_words(job->gimp);

    g_clear_error(&crew->loss);
    g_set_error(
        &crew->loss, G_IO_ERROR, G_IO_ERROR_FAILED, "%s%s",
        job->stage == STAGE_READY
            ? _("GIMP ended midway, perhaps for lack of memory.")
            : _("GIMP did not start the batch. Is this version of Stillgrain installed in it?"),
        last_words);
}

static void bury(Crew *crew, Job *job)
{
    g_ptr_array_remove(crew->jobs, job);
    if (job->item)
        sg_claim_await_end(job->item->output);
    if (job->item && !crew->setup.plan.has_one_output && sg_signals_get_caught() == 0)
        replace(crew, job);
    else if (!job->is_dismissed)
        explain_loss(crew, job);
    sg_headless_free(job->gimp);
    g_free(job);
}

static void make_a_round(Crew *crew)
{
    sg_headless_catch_up();
    for (guint i = crew->jobs->len; i-- > 0;) {
        Job *job = crew->jobs->pdata[i];
        /* Asked first, so that all that it has said is heard. */
        gboolean has_ended = sg_headless_has_ended(job->gimp);

        hear(crew, job);
        if (has_ended)
            bury(crew, job);
        else if (sg_signals_get_caught() != 0)
            sg_headless_kill(job->gimp);
        else
            direct(crew, job);
    }
}

static guint size_crew(Crew *crew, guint device_count, guint asked_count)
{
    SgWorkload load = sg_queue_survey(crew->queue);
    guint64 largest_bytes = weigh(crew, load.largest);
    SgDemand demand = {load.count, device_count, load.seconds,
                       (guint64)(load.usual_share * (double)largest_bytes), largest_bytes};
    guint count = sg_sizing_count_jobs(crew->machine, demand, asked_count);

    crew->may_convert_pixels = load.may_convert_pixels || crew->setup.plan.reconstructs;
    crew->setup.pixels = load.pixels;
    crew->setup.threads = sg_sizing_count_threads(crew->machine, count);
    return count;
}

static gboolean conclude(Crew *crew, GError **error)
{
    if (sg_signals_get_caught() != 0)
        g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_CANCELLED,
                            _("Interrupted. No file is left half written."));
    else if (sg_queue_is_done(crew->queue))
        return TRUE;
    else
        g_propagate_error(error, g_steal_pointer(&crew->loss));
    return FALSE;
}

gboolean sg_crew_work(SgQueue *queue, const SgRequest *request, guint asked_count, SgReport *report,
                      GError **error)
{
    g_auto(GStrv) program = sg_find_gimp(error);
    if (!program)
        return FALSE;

    g_auto(GStrv) ids = sg_devices_expand(request->settings.device);
    guint device_count = g_strv_length(ids);
    g_autofree Device *devices = g_new0(Device, device_count);
    g_autoptr(GPtrArray) jobs = g_ptr_array_new();
    g_autoptr(GHashTable) suspects = g_hash_table_new(NULL, NULL);
    Crew crew = {
        .queue = queue,
        .report = report,
        .program = program,
        .setup = {*sg_queue_get_plan(queue), request->settings,
                  .export_quality = request->export_quality},
        .machine = sg_machine_measure(),
        .is_automatic = asked_count == 0,
        .jobs = jobs,
        .suspects = suspects,
    };
    guint count = size_crew(&crew, device_count, asked_count);

    sg_signals_catch();
    for (guint i = 0; i < count; i++) {
        devices[i % device_count].id = ids[i % device_count];
        start_job(&crew, &devices[i % device_count]);
    }
    for (; jobs->len > 0; g_usleep(SG_CHANNEL_POLL_US))
        make_a_round(&crew);
    gboolean is_finished = conclude(&crew, error);
    g_clear_error(&crew.loss);
    return is_finished;
}
