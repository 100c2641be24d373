#include "fallback/chain.h"

#include "fallback/integer-stage.h"
#include "fallback/look-ahead.h"
#include "stages/integer-math.h"
#include "stages/program.h"
#include "stages/tensor-math.h"

#include <string.h>

#define STEP_ROWS (2 * SG_BAND_HEIGHT)
#define LEAST_ROWS 10 /* of a part */
#define MOST_ROWS 126
#define MAX_LINKS 5  /* going up, two layers in integers, the last convolution, and leaving */
#define MAX_MARGIN 4 /* cells by which a link goes beyond the part */
#define WINDOW_ROWS (STEP_ROWS + 2 * MAX_MARGIN - 2)

/* A command's tensors. Those that it does not have are NULL. */
typedef struct {
    SgTensor *input, *output, *addend;
    int kind; /* an SgConvolution, or -1 */
} Ports;

static Ports ports_of(SgCommand *command)
{
    SgConvolveArgs *floats = &command->convolve;
    SgIntegerArgs *integers = &command->integers;

    switch (command->stage) {
    case SG_STAGE_ENTER:
        return (Ports){NULL, &command->enter.output, NULL, -1};
    case SG_STAGE_CONVOLVE:
        return (Ports){&floats->input, &floats->output, NULL, (int)floats->kind};
    case SG_STAGE_INTEGERS:
        return (Ports){&integers->input, &integers->output,
                       integers->addend.channels ? &integers->addend : NULL, (int)integers->kind};
    case SG_STAGE_LEAVE:
        return (Ports){&command->leave.change, NULL, NULL, -1};
    default:
        return (Ports){.kind = -1};
    }
}

static gboolean goes_on(const SgCommand *command)
{
    const SgTensor *output = ports_of((SgCommand *)command).output;
    return output && output->offset == 0;
}

static gboolean is_3x3(const SgCommand *command)
{
    return ports_of((SgCommand *)command).kind == SG_CONVOLUTION_3X3;
}

SgChain sg_chain_find(const SgCpuStages *stages, const SgCommand *command)
{
    const SgNetworkFormat *integers = stages->format->integers;
    int count = 1;

    if (!integers || integers->chained_channels == 0)
        return (SgChain){0};
    while (goes_on(&command[count - 1]))
        count++;
    g_assert(count <= MAX_LINKS);
    return (SgChain){command, count > 1 || command->stage == SG_STAGE_INTEGERS ? count : 0};
}

/* Leaving counts in pixels, but its parts are cut in cells. */
static SgRect domain_in_cells(const SgCommand *command)
{
    return command->stage == SG_STAGE_LEAVE ? sg_rect_divide(command->domain, command->leave.cell)
                                            : command->domain;
}

/* With its margins, the first 3x3 in integers is a band wide. */
static int part_width(SgChain chain)
{
    int width = SG_BAND_WIDTH;

    for (int i = 1; i < chain.count; i++) {
        const SgCommand *command = &chain.commands[i];

        if (is_3x3(command) && is_3x3(command - 1) && command[-1].stage == SG_STAGE_INTEGERS)
            width -= 2;
    }
    return width;
}

/* A part's margins are computed twice, so parts are tall. They get lower towards the end, so that
 * the threads finish together: each takes half of a thread's share of the rest. */
static SgRect row_of_parts(SgRect rest, int width, int threads)
{
    const int bands = (int)(sg_rect_area(rest) / width / threads / 2 / SG_BAND_HEIGHT);
    const int height =
        threads == 1 ? MOST_ROWS : CLAMP(bands * SG_BAND_HEIGHT + 2, LEAST_ROWS, MOST_ROWS);

    return (SgRect){rest.x, rest.y, rest.width, MIN(height, rest.height)};
}

/* Gives the part `index` if there is one, and returns how many there are. */
static int cut(SgChain chain, int threads, int index, SgRect *part)
{
    SgRect rest = domain_in_cells(&chain.commands[chain.count - 1]);
    const int width = part_width(chain), columns = sg_divide_up(rest.width, width);
    int count = 0;

    for (; rest.height > 0; count += columns) {
        const SgRect row = row_of_parts(rest, width, threads);

        if (index >= count && index < count + columns)
            *part = sg_rect_intersect(
                row, (SgRect){row.x + (index - count) * width, row.y, width, row.height});
        rest.y += row.height;
        rest.height -= row.height;
    }
    return count;
}

int sg_chain_part_count(SgChain chain, int threads)
{
    return cut(chain, threads, -1, &(SgRect){0});
}

SgRect sg_chain_part(SgChain chain, int threads, int index)
{
    SgRect part = {0};

    cut(chain, threads, index, &part);
    return part;
}

/* One command on its way down a part. Rectangles are in the cells of its domain. */
typedef struct {
    SgCommand command; /* whose tensors inside the chain are windows */
    Ports ports;
    SgRect needed;
    SgRect rows; /* of this step */
} Link;

typedef struct {
    SgWorker worker;
    Link links[MAX_LINKS];
    int count;
    SgRect part;
    SgPlanes level_map; /* in the shared memory, if the chain enters the network */
    SgLookAhead ahead;
} Walk;

static SgRect written_by(const Link *link, SgRect rect)
{
    return sg_rect_multiply(rect, link->ports.kind == SG_CONVOLUTION_UP ? 2 : 1);
}

static SgRect read_by(const Link *link, SgRect rect)
{
    return sg_rect_grow(sg_rect_multiply(rect, link->ports.kind == SG_CONVOLUTION_DOWN ? 2 : 1),
                        link->ports.kind == SG_CONVOLUTION_3X3);
}

/* What a link must compute, so that the next can compute `rect`. */
static SgRect needed_of(const Link *link, SgRect rect)
{
    const SgRect read =
        sg_rect_intersect(read_by(link + 1, rect), written_by(link, link->command.domain));
    return link->ports.kind == SG_CONVOLUTION_UP ? sg_rect_divide(read, 2) : read;
}

/* A tensor in floats has one block here, so it lies row by row too. */
static gsize row_bytes(const SgTensor *tensor)
{
    return (gsize)tensor->rect.width * tensor->channels * sg_tensor_value_bytes(tensor);
}

/* Parts overlap in their margins, so each computes its level map apart. */
static void start_walk(Walk *walk, SgChain chain)
{
    SgProgram windows = {.used = walk->worker.windows};

    for (int i = chain.count - 1; i >= 0; i--) {
        Link *link = &walk->links[i];

        link->command = chain.commands[i];
        link->ports = ports_of(&link->command);
        link->needed = i == chain.count - 1 ? walk->part : needed_of(link, link[1].needed);
        link->rows = (SgRect){link->needed.x, link->needed.y, link->needed.width, 0};
        if (i < chain.count - 1) {
            SgTensor *window = link->ports.output;

            g_assert(window);
            window->rect = written_by(link, link->rows);
            window->offset = sg_program_allocate(&windows, WINDOW_ROWS * row_bytes(window));
        }
    }
    if (chain.commands->stage == SG_STAGE_ENTER) {
        walk->level_map = chain.commands->enter.level_map;
        walk->links[0].command.enter.level_map = walk->links[1].command.convolve.level_map =
            sg_program_new_planes(&windows, walk->links[0].needed, SG_MAP_CHANNELS);
    }
    g_assert(windows.used <= walk->worker.windows + SG_CHAIN_WINDOW_BYTES);
}

/* Each link's next rows, with which the last one gets down to `bottom`. */
static void plan_step(const Walk *walk, int bottom, SgRect *rows)
{
    SgRect reached = walk->part;

    reached.height = MIN(reached.height, bottom - reached.y);
    for (int i = walk->count - 1; i >= 0; i--) {
        const Link *link = &walk->links[i];

        if (i < walk->count - 1)
            reached = needed_of(link, reached);
        rows[i] = sg_rect_between(reached.x, sg_rect_bottom(link->rows), sg_rect_right(reached),
                                  sg_rect_bottom(reached));
    }
}

static void await_row(Walk *walk, const void *start, gsize bytes)
{
    SgLookAhead *ahead = &walk->ahead;

    if (ahead->count == SG_LOOK_AHEAD_ROWS || bytes == 0)
        return;
    ahead->rows[ahead->count].start = (const uint8_t *)start - (guintptr)start % SG_CACHE_LINE;
    ahead->rows[ahead->count++].end = (const uint8_t *)start + bytes;
}

static void await_tensor(Walk *walk, const SgTensor *tensor, SgRect rect)
{
    if (!tensor || tensor->offset >= walk->worker.windows || tensor->offset == 0)
        return;
    rect = sg_rect_intersect(rect, tensor->rect);
    for (int y = rect.y; y < sg_rect_bottom(rect) && rect.width > 0; y++)
        await_row(walk, sg_fixed_at(walk->worker.memory, tensor, rect.x, y),
                  sizeof(int16_t) * rect.width * tensor->channels);
}

static void await_planes(Walk *walk, const SgPlanes *planes, SgRect rect)
{
    rect = sg_rect_intersect(rect, planes->rect);
    for (int c = 0; c < planes->channels && rect.width > 0; c++) {
        for (int y = rect.y; y < sg_rect_bottom(rect); y++)
            await_row(walk, sg_at(walk->worker.memory, planes, c, rect.x, y),
                      sizeof(float) * rect.width);
    }
}

/* Lists the shared memory that a link will touch for the first time in `rows`. */
static void await_link(Walk *walk, const Link *link, SgRect rows)
{
    const SgCommand *command = &link->command;

    if (command->stage == SG_STAGE_ENTER) {
        SgRect read = sg_rect_multiply(rows, command->enter.cell);

        read.y += SG_GUIDE_MARGIN;
        await_planes(walk, &command->enter.noisy, read);
        await_planes(walk, &walk->level_map, rows);
    } else if (command->stage == SG_STAGE_LEAVE) {
        const SgRect pixels = sg_rect_multiply(rows, command->leave.cell);

        await_planes(walk, &command->leave.level_map, rows);
        await_planes(walk, &command->leave.noisy, pixels);
        await_planes(walk, &command->leave.output, pixels);
    } else if (command->stage == SG_STAGE_INTEGERS) {
        SgRect read = read_by(link, rows);

        if (link->ports.kind == SG_CONVOLUTION_3X3) /* and its addend has just been read */
            read = sg_rect_between(read.x, read.y + 2, sg_rect_right(read), sg_rect_bottom(read));
        else
            await_tensor(walk, link->ports.addend, written_by(link, rows));
        await_tensor(walk, link->ports.input, read);
        await_tensor(walk, link->ports.output, written_by(link, rows));
    }
}

/* The cache lines are spread over as many calls as the last step has made. */
static void await_step(Walk *walk, int bottom)
{
    SgLookAhead *ahead = &walk->ahead;
    SgRect rows[MAX_LINKS];
    gsize bytes = 0;

    plan_step(walk, bottom, rows);
    ahead->count = 0;
    for (int i = walk->count - 1; i >= 0; i--)
        await_link(walk, &walk->links[i], rows[i]);
    for (int i = 0; i < ahead->count; i++)
        bytes += ahead->rows[i].end - ahead->rows[i].start;
    ahead->pace = ahead->calls ? (int)(bytes / SG_CACHE_LINE / ahead->calls) + 1 : 2;
    ahead->calls = 0;
}

/* Drops the rows that the next link will read no more, and makes room for this step's. */
static void slide_window(Walk *walk, Link *link)
{
    SgTensor *window = link->ports.output;
    uint8_t *start = walk->worker.memory + window->offset;
    const int end = sg_rect_bottom(window->rect);
    const int top = CLAMP(link[1].rows.y - 1, window->rect.y, end);

    memmove(start, start + (top - window->rect.y) * row_bytes(window),
            (end - top) * row_bytes(window));
    window->rect.y = top;
    window->rect.height = sg_rect_bottom(written_by(link, link->rows)) - top;
}

static void share_level_map(const Walk *walk, const Link *link)
{
    const SgRect rect = sg_rect_intersect(link->rows, walk->part);
    uint8_t *memory = walk->worker.memory;

    for (int c = 0; c < SG_MAP_CHANNELS; c++) {
        for (int y = rect.y; y < sg_rect_bottom(rect); y++)
            memcpy(sg_at(memory, &walk->level_map, c, rect.x, y),
                   sg_at(memory, &link->command.enter.level_map, c, rect.x, y),
                   rect.width * sizeof(float));
    }
}

static void run_link(const SgCpuStages *stages, Walk *walk, SgChain chain, int i)
{
    Link *link = &walk->links[i];
    const SgCommand *command = &link->command;
    const SgTensor *addend = ports_of((SgCommand *)&chain.commands[i]).addend;
    SgRect rect = link->rows;

    if (i > 0)
        *link->ports.input = *link[-1].ports.output;
    if (i > 1 && addend && addend->offset == 0)
        *link->ports.addend = *link[-2].ports.output;
    if (command->stage == SG_STAGE_LEAVE)
        rect = sg_rect_intersect(sg_rect_multiply(rect, command->leave.cell), command->domain);
    if (sg_rect_area(rect) > 0)
        stages->run[command->stage](&walk->worker, command, rect);
    if (command->stage == SG_STAGE_ENTER)
        share_level_map(walk, link);
}

void sg_chain_run(const SgCpuStages *stages, const SgWorker *worker, SgChain chain, SgRect part)
{
    Walk walk = {.worker = *worker, .count = chain.count, .part = part};
    SgRect rows[MAX_LINKS];

    walk.worker.ahead = &walk.ahead;
    start_walk(&walk, chain);
    /* With its margins, the first step of the last link but one is whole bands. */
    for (int y = part.y - (chain.count > 1 ? 2 : 0); y < sg_rect_bottom(part); y += STEP_ROWS) {
        plan_step(&walk, y + STEP_ROWS, rows);
        for (int i = 0; i < walk.count; i++)
            walk.links[i].rows = rows[i];
        await_step(&walk, y + 2 * STEP_ROWS);
        for (int i = 0; i < walk.count; i++) {
            if (i < walk.count - 1)
                slide_window(&walk, &walk.links[i]);
            run_link(stages, &walk, chain, i);
        }
    }
}
