#include "vulkan/launch.h"

#include "vulkan/blocks.h"

#define ELEMENT_THREADS (SG_VK_ELEMENT_WIDTH * SG_VK_ELEMENT_HEIGHT)
#define ELEMENT_WORK 300 /* a few accesses to memory */
#define FILTER_PATCH_WORK 6000
#define NLM_OFFSET_WORK 80 /* for a quad's channel */
#define SWEEP_VIEW_WORK 16 /* for a pixel, one way */
#define CONVOLVE_THREADS (2 * SG_VK_CONVOLVE_SIDE * SG_VK_CONVOLVE_SIDE / SG_VK_CONVOLVE_RUN)
#define MATRIX_THREADS 128
#define MATRIX_MOST_BLOCKS 4  /* of output channels */
#define MATRIX_SAFE_HEIGHT 12 /* on AMD's cards, taller tiles do not fit the registers */
#define NLM_MOST_THREADS 128
#define NLM_LANES 32
#define NLM_LEAST_BAND 5
#define NLM_MOST_BYTES (48 << 10) /* so that two work groups fit where there are 100 KB */
#define RIM_THREADS 128

/* Each work group computes `width` by `height` of the domain, at `work` an element. */
static SgVulkanLaunch cover(int shader, int threads, SgRect domain, int width, int height,
                            double work)
{
    SgVulkanLaunch launch = {
        .variant = {shader, .constants = {threads}},
        .grid = {sg_divide_up(domain.width, width), sg_divide_up(domain.height, height), 1}};

    g_strlcpy(launch.name, sg_shaders[shader].name ? sg_shaders[shader].name : "?",
              sizeof launch.name);
    launch.row_work = work * launch.grid[0] * width * height;
    return launch;
}

static SgVulkanLaunch cover_elements(SgStage stage, SgRect domain, double work)
{
    return cover(stage, ELEMENT_THREADS, domain, SG_VK_ELEMENT_WIDTH, SG_VK_ELEMENT_HEIGHT, work);
}

static void repeat(SgVulkanLaunch *launch, int axis, int times)
{
    launch->grid[axis] *= times;
    launch->row_work *= times;
}

static void add_variant(SgVulkanLaunch *launch, const char *word, int number)
{
    gsize length = strlen(launch->name);
    g_snprintf(launch->name + length, sizeof launch->name - length, "_%s_%d", word, number);
}

static int offsets_within(int radius)
{
    return (2 * radius + 1) * (2 * radius + 1);
}

typedef struct {
    int height; /* in cells */
    int shares; /* of the outputs, among subgroups */
} MatrixTile;

/* For squares and for resampling, by blocks of outputs. These measured fastest on an H200. */
static const MatrixTile matrix_tiles[2][MATRIX_MOST_BLOCKS] = {
    {{16, 1}, {12, 1}, {16, 1}, {12, 2}},
    {{12, 1}, {12, 1}, {12, 1}, {8, 2}},
};

static SgVulkanLaunch launch_on_matrices(SgRect domain, const SgVulkanTraits *traits, int side,
                                         int blocks, double work)
{
    const MatrixTile tile = matrix_tiles[side == 1][blocks - 1];
    const int lanes = traits->subgroup_size, across = tile.shares * SG_BLOCK / traits->matrix.n;
    const int down = MAX(MATRIX_THREADS / (across * lanes), 1);
    const int run = sg_divide_up(
        traits->matrix.has_room ? tile.height : MIN(tile.height, MATRIX_SAFE_HEIGHT), down);
    SgVulkanLaunch launch =
        cover(SG_MATRICES_SHADER, 0, domain, traits->matrix.m, down * run, work);

    launch.variant = (SgVulkanVariant){SG_MATRICES_SHADER,
                                       {across * down * lanes, side, blocks, traits->matrix.m,
                                        traits->matrix.n, traits->matrix.k, lanes, run,
                                        blocks / tile.shares, traits->matrix.has_room},
                                       TRUE};
    return launch;
}

static SgVulkanLaunch launch_convolution(const SgCommand *command, const SgVulkanTraits *traits)
{
    const SgConvolveArgs *args = &command->convolve;
    const int all_blocks = args->output.channels / SG_BLOCK;
    const int side = args->kind == SG_CONVOLUTION_3X3 ? 3 : 1;
    const int shares = args->kind == SG_CONVOLUTION_UP ? 4 : 1;
    const int work = SG_BLOCK * args->input.channels * sg_convolution_taps(args->kind) / shares;
    int blocks = 1;
    SgVulkanLaunch launch;

    if (args->input.precision == SG_PRECISION_HALF) {
        for (blocks = MATRIX_MOST_BLOCKS; all_blocks % blocks != 0;)
            blocks--;
        launch = launch_on_matrices(command->domain, traits, side, blocks, work * blocks);
    } else {
        launch = cover(SG_STAGE_CONVOLVE, CONVOLVE_THREADS,
                       sg_vk_anchor(command->domain, SG_VK_CONVOLVE_RUN), SG_VK_CONVOLVE_SIDE,
                       SG_VK_CONVOLVE_SIDE, work);
        launch.variant.constants[1] = side;
    }
    add_variant(&launch, side == 3 ? "square" : "resample", blocks);
    repeat(&launch, 0, all_blocks / blocks * shares);
    return launch;
}

static SgVulkanLaunch launch_nlm(const SgCommand *command, const SgVulkanTraits *traits)
{
    const int channels = command->nlm.noisy.channels;
    const gboolean shuffles =
        traits->subgroup_size >= NLM_LANES / 2 && traits->subgroup_size <= NLM_MOST_THREADS / 2;
    const int lanes = shuffles ? MIN(traits->subgroup_size, NLM_LANES) : NLM_LANES;
    const int stride = 2 * (lanes + SG_NLM_MAX_RADIUS);

    /* The window holds the candidates of as many vertical offsets as fit. Three channels need more
     * than 32 KB for the larger work group. */
    for (int threads = NLM_MOST_THREADS;; threads /= 2) {
        const int height = threads / lanes * SG_VK_NLM_RUN;
        const int room = MIN(traits->shared_bytes, NLM_MOST_BYTES) / (int)sizeof(float) -
                         (shuffles ? 1 : SG_VK_NLM_EXCHANGE * threads);
        const int own_rows = 2 * (height - SG_VK_NLM_RUN) + SG_VK_NLM_ROWS;
        const int rows = MIN(room / (channels * stride), own_rows + 2 * SG_NLM_MAX_RADIUS);

        g_assert(height > 0);
        if (rows < own_rows + NLM_LEAST_BAND - 1)
            continue;

        SgVulkanLaunch launch =
            cover(SG_STAGE_NLM, threads, sg_vk_anchor(command->domain, SG_VK_NLM_RUN),
                  lanes - 2 * SG_NLM_MARGIN, height,
                  NLM_OFFSET_WORK * channels * (offsets_within(command->nlm.radius) + 4));
        launch.variant =
            (SgVulkanVariant){SG_STAGE_NLM, {threads, channels, shuffles, rows, lanes}, shuffles};
        add_variant(&launch, "colors", channels);
        return launch;
    }
}

static SgVulkanLaunch launch_rim(const SgCommand *command)
{
    const SgNlmArgs *args = &command->nlm_rim.nlm;
    const SgRect lines = {0, 0, MAX(command->domain.width, command->domain.height),
                          SG_VK_RIM_LINES};

    return cover(SG_STAGE_NLM_RIM, RIM_THREADS, lines, 1, 1,
                 3 * SG_PATCH_AREA * args->noisy.channels * offsets_within(args->radius));
}

static SgVulkanLaunch launch_match(const SgCommand *command)
{
    const SgPatchGrid *grid = &command->match.grid;
    SgVulkanLaunch launch = cover(SG_STAGE_MATCH, SG_VK_MATCH_WIDTH * SG_VK_MATCH_HEIGHT,
                                  command->domain, sg_vk_match_width(grid), SG_VK_MATCH_HEIGHT,
                                  3 * SG_PATCH_AREA * offsets_within(grid->radius));

    launch.variant.constants[1] = grid->group;
    add_variant(&launch, "group", grid->group);
    return launch;
}

static SgVulkanLaunch launch_filter(const SgCommand *command)
{
    const SgFilterArgs *args = &command->filter;
    const int group = args->grid.group;
    SgVulkanLaunch launch =
        cover(SG_STAGE_FILTER, SG_VK_FILTER_PATCHES / group * SG_PATCH_AREA, command->domain,
              SG_VK_FILTER_SIDE, SG_VK_FILTER_SIDE, FILTER_PATCH_WORK * group);

    launch.variant.constants[1] = group;
    launch.variant.constants[2] = args->wiener;
    add_variant(&launch, args->wiener ? "wiener" : "threshold", group);
    repeat(&launch, 2, args->noisy.channels);
    return launch;
}

static SgVulkanLaunch launch_sweep(const SgCommand *command)
{
    const SgSweepArgs *args = &command->sweep;
    const int views =
        sg_first_view(args, args->first_step + 1) - sg_first_view(args, args->first_step - 1);

    return cover(SG_STAGE_SWEEP, SG_VK_SWEEP_THREADS, command->domain, SG_VK_SWEEP_SIDE,
                 SG_VK_SWEEP_SIDE, ELEMENT_WORK + SWEEP_VIEW_WORK * views);
}

SgVulkanLaunch sg_vulkan_launch_for(const SgCommand *command, const SgVulkanTraits *traits)
{
    SgVulkanLaunch launch = cover_elements(command->stage, command->domain, ELEMENT_WORK);
    int *constants = launch.variant.constants;

    switch (command->stage) {
    case SG_STAGE_UNPACK:
        constants[1] = command->unpack.input.format.type;
        break;
    case SG_STAGE_PACK:
        constants[1] = command->pack.input.format.type;
        break;
    case SG_STAGE_GROW:
        launch = cover_elements(SG_STAGE_GROW, sg_rect_divide(command->domain, 2), ELEMENT_WORK);
        repeat(&launch, 2, command->grow.fine.channels);
        break;
    case SG_STAGE_MATCH:
        return launch_match(command);
    case SG_STAGE_FILTER:
        return launch_filter(command);
    case SG_STAGE_RESOLVE:
        repeat(&launch, 2, command->resolve.output.channels);
        break;
    case SG_STAGE_NLM:
        return launch_nlm(command, traits);
    case SG_STAGE_NLM_RIM:
        return launch_rim(command);
    case SG_STAGE_RAMP:
        return cover_elements(SG_STAGE_RAMP, command->domain, 4 * command->ramp.input.rect.width);
    case SG_STAGE_SWEEP:
        return launch_sweep(command);
    case SG_STAGE_ENTER:
        constants[1] = command->enter.cell;
        constants[2] = command->enter.output.precision;
        break;
    case SG_STAGE_CONVOLVE:
        return launch_convolution(command, traits);
    case SG_STAGE_WARP:
        launch.row_work *= SG_WARP_TAPS;
        constants[1] = command->warp.mean.format.type;
        constants[2] = command->warp.mean.format.colors;
        break;
    case SG_STAGE_BLEND:
        constants[1] = command->blend.mean.format.type;
        constants[2] = command->blend.mean.format.colors;
        break;
    default:
        break;
    }
    return launch;
}
