#include "cuda/launch.h"

#include "stages/weights.h"

#define ROW_BYTES (SG_BLOCK * (int)sizeof(uint16_t)) /* a block of channels in half precision */

static const char *const stage_names[SG_STAGE_COUNT] = {
    [SG_STAGE_UNPACK] = "unpack",     [SG_STAGE_PACK] = "pack",
    [SG_STAGE_SHRINK] = "shrink",     [SG_STAGE_GROW] = "grow",
    [SG_STAGE_FADE] = "fade",         [SG_STAGE_SPARE] = "spare",
    [SG_STAGE_CLEAR] = "clear",       [SG_STAGE_NOISE_MAP] = "noise_map",
    [SG_STAGE_MATCH] = "match",       [SG_STAGE_FILTER] = "filter",
    [SG_STAGE_RESOLVE] = "resolve",   [SG_STAGE_NLM] = "nlm",
    [SG_STAGE_NLM_RIM] = "nlm_rim",   [SG_STAGE_ENTER] = "enter",
    [SG_STAGE_CONVOLVE] = "convolve", [SG_STAGE_LEAVE] = "leave",
    [SG_STAGE_RAMP] = "ramp",         [SG_STAGE_SWEEP] = "sweep",
    [SG_STAGE_WARP] = "warp",         [SG_STAGE_WEIGH] = "weigh",
    [SG_STAGE_BLEND] = "blend",
};

/* Blocks of whole warps, each of which computes `width` by `height` of the domain. */
static SgLaunch cover(const SgCommand *command, int width, int height, int channels, int warps)
{
    SgLaunch launch = {.grid = {sg_divide_up(command->domain.width, width),
                                sg_divide_up(command->domain.height, height), channels},
                       .block = {SG_WARP, warps},
                       .commands = 1};

    g_snprintf(launch.kernel, sizeof launch.kernel, "sg_%s", stage_names[command->stage]);
    return launch;
}

static SgLaunch cover_elements(const SgCommand *command)
{
    return cover(command, SG_ELEMENT_BLOCK_WIDTH, SG_ELEMENT_BLOCK_HEIGHT, 1,
                 SG_ELEMENT_BLOCK_HEIGHT);
}

static void add_variant(SgLaunch *launch, const char *word, int number)
{
    gsize length = strlen(launch->kernel);
    g_snprintf(launch->kernel + length, sizeof launch->kernel - length, "_%s_%d", word, number);
}

/* The name in SG_CHAINS, or 0. */
static int find_chain(const int *channels, int count)
{
#define CHAIN(name, layers, ...) {name, layers, __VA_ARGS__},
    static const int chains[][SG_MAX_CHAIN + 3] = {SG_CHAINS(CHAIN)};

    for (gsize i = 0; i < G_N_ELEMENTS(chains); i++) {
        gboolean fits = chains[i][1] == count;

        for (int k = 0; k <= count; k++)
            fits &= chains[i][2 + k] * SG_BLOCK == channels[k];
        if (fits)
            return chains[i][0];
    }
    return 0;
}

gboolean sg_hopper_can_chain(const int *channels, int count)
{
    return find_chain(channels, count) != 0;
}

/* The strips are cut into as many pieces as run at once. */
static SgLaunch launch_chain(const SgCommand *first, int processors)
{
    int channels[SG_MAX_CHAIN + 1] = {first->convolve.input.channels}, count = 0, rows = 0;

    for (gboolean goes_on = TRUE; goes_on && count < SG_MAX_CHAIN; count++) {
        const SgTensor *output = &first[count].convolve.output;

        channels[count + 1] = output->channels;
        rows += channels[count] / SG_BLOCK *
                (9 * output->channels + SG_CHAIN_RING_ROWS * SG_CHAIN_LINE_CELLS);
        goes_on = output->offset == 0;
    }

    SgLaunch launch =
        cover(&first[count - 1], sg_chain_strip_width(count), 1, 1, count * SG_BLOCK_WARPS);
    add_variant(&launch, "chain", find_chain(channels, count));
    launch.grid[1] = CLAMP(processors / launch.grid[0], 1, launch.grid[1]);
    launch.shared_bytes = rows * ROW_BYTES;
    launch.commands = count;
    return launch;
}

static SgLaunch launch_in_tiles(const SgCommand *command, SgChip chip)
{
    const SgConvolveArgs *args = &command->convolve;
    const int width = SG_CONVOLVE_TILE_WIDTH, height = SG_CONVOLVE_TILE_HEIGHT;
    int all_blocks = args->output.channels / SG_BLOCK, blocks = SG_CONVOLVE_MAX_BLOCKS;
    SgLaunch launch = cover(command, width, height, 1, SG_BLOCK_WARPS);

    while (all_blocks % blocks != 0)
        blocks--;

    const int cell_rows = SG_HOPPER_TEAMS * SG_HOPPER_STEPS * (width + 2) * (height + 2);
    const int hopper_bytes = (args->input.channels * 9 * blocks + cell_rows) * ROW_BYTES;
    if (chip.is_hopper && blocks >= 3 && hopper_bytes <= SG_HOPPER_SHARED_BYTES) {
        int groups = all_blocks / blocks, tiles = launch.grid[0] * launch.grid[1];

        add_variant(&launch, "hopper", blocks);
        launch.grid[0] = CLAMP(chip.processors / groups, 1, tiles);
        launch.grid[1] = groups;
        launch.block[1] *= SG_HOPPER_TEAMS;
        launch.shared_bytes = hopper_bytes;
        return launch;
    }
    add_variant(&launch, "square", blocks);
    launch.grid[0] *= all_blocks / blocks;
    return launch;
}

/* A block keeps its weights for many rows, so there are only as many as run at once. */
static SgLaunch launch_resampling(const SgCommand *command, int processors)
{
    const SgConvolveArgs *args = &command->convolve;
    const gboolean is_up = args->kind == SG_CONVOLUTION_UP;
    const int all_blocks = args->output.channels / SG_BLOCK,
              block_bytes = 4 * args->input.channels * ROW_BYTES;
    int blocks = is_up ? 1 : SG_CONVOLVE_MAX_BLOCKS;
    SgLaunch launch =
        cover(command, SG_CONVOLVE_TILE_WIDTH, SG_RESAMPLE_WARPS, 1, SG_RESAMPLE_WARPS);

    while (blocks > 1 && (all_blocks % blocks != 0 || blocks * block_bytes > SG_MAX_SHARED_BYTES))
        blocks--;
    add_variant(&launch, is_up ? "up" : "down", blocks);
    launch.grid[0] *= all_blocks / blocks;
    launch.grid[1] = CLAMP(processors * SG_RESAMPLE_BLOCKS / launch.grid[0], 1, launch.grid[1]);
    launch.shared_bytes = blocks * block_bytes;
    return launch;
}

static SgLaunch launch_convolution(const SgCommand *command, SgChip chip)
{
    const SgConvolveArgs *args = &command->convolve;

    if (args->input.precision == SG_PRECISION_FLOAT) {
        SgLaunch launch = cover(command, SG_WARP, SG_FLOAT_TILE_HEIGHT, 1, SG_BLOCK_WARPS);
        add_variant(&launch, "floats", args->kind == SG_CONVOLUTION_3X3 ? 3 : 1);
        launch.grid[0] *=
            args->output.channels / SG_BLOCK * (args->kind == SG_CONVOLUTION_UP ? 4 : 1);
        return launch;
    }
    if (args->kind != SG_CONVOLUTION_3X3)
        return launch_resampling(command, chip.processors);
    return args->output.offset == 0 ? launch_chain(command, chip.processors)
                                    : launch_in_tiles(command, chip);
}

/* Whether a network's planes serve only to be packed, each pixel by itself. */
static gboolean leaves_to_pixels(const SgCommand *command, int count)
{
    const SgLeaveArgs *leave = &command->leave;

    if (count != 2 || command[1].stage != SG_STAGE_PACK)
        return FALSE;

    const SgPackArgs *pack = &command[1].pack;
    return pack->grain == 0 && !pack->writes_changes &&
           leave->change.precision == SG_PRECISION_HALF &&
           leave->output.offset == pack->denoised.offset &&
           leave->noisy.offset == pack->noisy.offset &&
           leave->output.channels == pack->input.format.colors;
}

/* Whether one network alone lies between unpacking and that, so that nothing needs the planes. */
static gboolean enters_from_pixels(const SgCommand *command, int count)
{
    if (count < 4 || command[1].stage != SG_STAGE_ENTER)
        return FALSE;
    for (int i = 2; i < count - 2; i++) {
        if (command[i].stage != SG_STAGE_CONVOLVE)
            return FALSE;
    }
    return command[count - 2].stage == SG_STAGE_LEAVE && leaves_to_pixels(command + count - 2, 2);
}

/* One kernel for `command` and the next, on the domain of the second. */
static SgLaunch cover_both(const SgCommand *command, const char *kernel)
{
    SgLaunch launch = cover_elements(command + 1);

    g_strlcpy(launch.kernel, kernel, sizeof launch.kernel);
    launch.commands = 2;
    return launch;
}

SgLaunch sg_launch_for(const SgCommand *command, int count, SgChip chip)
{
    SgLaunch launch;

    switch (command->stage) {
    case SG_STAGE_UNPACK:
        if (enters_from_pixels(command, count))
            return cover_both(command, "sg_enter_from_pixels");
        return cover(command, SG_ELEMENT_BLOCK_WIDTH, SG_UNPACK_BLOCK_HEIGHT, 1,
                     SG_ELEMENT_BLOCK_HEIGHT);
    case SG_STAGE_GROW: {
        SgCommand coarse = {SG_STAGE_GROW, .domain = sg_rect_divide(command->domain, 2)};
        return cover(&coarse, SG_ELEMENT_BLOCK_WIDTH, SG_ELEMENT_BLOCK_HEIGHT,
                     command->grow.fine.channels, SG_ELEMENT_BLOCK_HEIGHT);
    }
    case SG_STAGE_MATCH:
        launch = cover(command, SG_MATCH_BLOCK_WIDTH, SG_MATCH_BLOCK_HEIGHT, 1, SG_BLOCK_WARPS);
        add_variant(&launch, "group", command->match.grid.group);
        return launch;
    case SG_STAGE_FILTER: {
        const SgFilterArgs *args = &command->filter;
        const int height = sg_filter_block_height(args);

        launch = cover(command, SG_FILTER_BLOCK_SIDE, height, args->noisy.channels, SG_BLOCK_WARPS);
        add_variant(&launch, args->wiener ? "wiener" : "threshold", args->grid.group);
        launch.shared_bytes = SG_FILTER_EXCHANGE_BYTES +
                              sg_filter_window_count(args) *
                                  sg_filter_window_floats(&args->grid, height) * (int)sizeof(float);
        return launch;
    }
    case SG_STAGE_RESOLVE:
        return cover(command, SG_ELEMENT_BLOCK_WIDTH, SG_RESOLVE_BLOCK_HEIGHT,
                     command->resolve.output.channels, SG_ELEMENT_BLOCK_HEIGHT);
    case SG_STAGE_NLM:
        launch = cover(command, SG_NLM_BLOCK_WIDTH, SG_BLOCK_WARPS * SG_NLM_RUN, 1, SG_BLOCK_WARPS);
        add_variant(&launch, "colors", command->nlm.noisy.channels);
        return launch;
    case SG_STAGE_SWEEP:
        return cover(command, SG_SWEEP_SIDE, SG_SWEEP_SIDE, 1, SG_SWEEP_WARPS);
    case SG_STAGE_NLM_RIM:
        launch = cover(command, 1, 1, 1, SG_BLOCK_WARPS);
        launch.grid[0] = (int)(sg_rect_area(command->domain) -
                               sg_rect_area(sg_inner_squares(&command->nlm_rim, command->domain)));
        launch.grid[1] = 1;
        return launch;
    case SG_STAGE_CONVOLVE:
        return launch_convolution(command, chip);
    case SG_STAGE_LEAVE:
        return leaves_to_pixels(command, count) ? cover_both(command, "sg_leave_to_pixels")
                                                : cover_elements(command);
    default:
        return cover_elements(command);
    }
}
