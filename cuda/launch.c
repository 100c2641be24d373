#include "cuda/launch.h"

#include <glib.h>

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
                       .block = {SG_WARP, warps}};

    g_snprintf(launch.kernel, sizeof launch.kernel, "sg_%s", stage_names[command->stage]);
    return launch;
}

static void add_variant(SgLaunch *launch, const char *word, int number)
{
    gsize length = strlen(launch->kernel);
    g_snprintf(launch->kernel + length, sizeof launch->kernel - length, "_%s_%d", word, number);
}

static SgLaunch launch_on_tensor_cores(const SgCommand *command, int hopper_processors)
{
    const SgConvolveArgs *args = &command->convolve;
    const int width = SG_CONVOLVE_TILE_WIDTH, height = SG_CONVOLVE_TILE_HEIGHT;
    const int row_bytes = SG_BLOCK * sizeof(uint16_t);
    int side = args->kind == SG_CONVOLUTION_3X3 ? 3 : 1,
        cells = (width + side - 1) * (height + side - 1);
    int all_blocks = args->output.channels / SG_BLOCK, blocks = SG_CONVOLVE_MAX_BLOCKS;
    SgLaunch launch = cover(command, width, height, 1, SG_BLOCK_WARPS);

    while (all_blocks % blocks != 0)
        blocks--;

    const int weight_rows = args->input.channels * 9 * blocks;
    const int hopper_bytes = (weight_rows + SG_HOPPER_TEAMS * SG_HOPPER_STEPS * cells) * row_bytes;
    if (hopper_processors > 0 && side == 3 && blocks >= 3 &&
        hopper_bytes <= SG_HOPPER_SHARED_BYTES) {
        int groups = all_blocks / blocks, tiles = launch.grid[0] * launch.grid[1];

        add_variant(&launch, "hopper", blocks);
        launch.grid[0] = CLAMP(hopper_processors / groups, 1, tiles);
        launch.grid[1] = groups;
        launch.block[1] *= SG_HOPPER_TEAMS;
        launch.shared_bytes = hopper_bytes;
        return launch;
    }
    add_variant(&launch, side == 3 ? "square" : "resample", blocks);
    launch.grid[0] *= all_blocks / blocks * (args->kind == SG_CONVOLUTION_UP ? 4 : 1);
    launch.shared_bytes = 2 * (cells + side * side * blocks * SG_BLOCK) * row_bytes;
    return launch;
}

SgLaunch sg_launch_for(const SgCommand *command, int hopper_processors)
{
    SgLaunch launch;

    switch (command->stage) {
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
        launch = cover(command, SG_FILTER_BLOCK_SIDE, SG_FILTER_BLOCK_SIDE, args->noisy.channels,
                       SG_BLOCK_WARPS);
        add_variant(&launch, args->wiener ? "wiener" : "threshold", args->grid.group);
        launch.shared_bytes =
            (args->wiener ? 3 : 2) * sg_filter_window_floats(&args->grid) * (int)sizeof(float);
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
    case SG_STAGE_CONVOLVE:
        if (command->convolve.input.precision == SG_PRECISION_HALF)
            return launch_on_tensor_cores(command, hopper_processors);
        return cover(command, SG_ELEMENT_BLOCK_WIDTH, SG_ELEMENT_BLOCK_HEIGHT,
                     command->convolve.output.channels / SG_BLOCK, SG_ELEMENT_BLOCK_HEIGHT);
    default:
        return cover(command, SG_ELEMENT_BLOCK_WIDTH, SG_ELEMENT_BLOCK_HEIGHT, 1,
                     SG_ELEMENT_BLOCK_HEIGHT);
    }
}
