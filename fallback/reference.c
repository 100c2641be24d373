/* The table of reference stages, and those that the shared headers define element by element. */
#include "fallback/reference.h"

#include "stages/nlm-math.h"
#include "stages/stack-math.h"

static void grow_pixel(uint8_t *memory, const SgGrowArgs *args, int x, int y)
{
    for (int c = 0; c < args->fine.channels; c++) {
        float sum = 0;
        for (int j = -SG_GROW_RADIUS; j <= SG_GROW_RADIUS; j++) {
            float row = 0;
            for (int i = -SG_GROW_RADIUS; i <= SG_GROW_RADIUS; i++)
                row += (x & 1 ? sg_grow_tap(-i) : sg_grow_tap(i)) *
                       sg_read(memory, &args->coarse, c, x / 2 + i, y / 2 + j);
            sum += (y & 1 ? sg_grow_tap(-j) : sg_grow_tap(j)) * row;
        }
        *sg_at(memory, &args->fine, c, x, y) += args->gain[c] * sum;
    }
}

static void run_element(uint8_t *memory, const SgCommand *command, int x, int y)
{
    switch (command->stage) {
    case SG_STAGE_UNPACK:
        sg_unpack_pixel(memory, &command->unpack, x, y);
        break;
    case SG_STAGE_PACK:
        sg_pack_pixel(memory, &command->pack, x, y);
        break;
    case SG_STAGE_SHRINK:
        sg_shrink_pixel(memory, &command->shrink, x, y);
        break;
    case SG_STAGE_GROW:
        grow_pixel(memory, &command->grow, x, y);
        break;
    case SG_STAGE_FADE:
        sg_fade_pixel(memory, &command->fade, x, y);
        break;
    case SG_STAGE_SPARE:
        sg_spare_pixel(memory, &command->spare, x, y);
        break;
    case SG_STAGE_NLM_RIM:
        sg_nlm_rim_square(memory, &command->nlm_rim, x, y);
        break;
    case SG_STAGE_NOISE_MAP:
        sg_noise_map_point(memory, &command->noise_map, x, y);
        break;
    case SG_STAGE_ENTER:
        sg_reference_enter_cell(memory, &command->enter, x, y);
        break;
    case SG_STAGE_LEAVE:
        sg_reference_leave_pixel(memory, &command->leave, x, y);
        break;
    case SG_STAGE_WARP:
        sg_warp_pixel(memory, &command->warp, x, y);
        break;
    case SG_STAGE_WEIGH:
        sg_weigh_pixel(memory, &command->weigh, x, y);
        break;
    case SG_STAGE_BLEND:
        sg_blend_pixel(memory, &command->blend, x, y);
        break;
    default:
        sg_clear_element(memory, &command->clear, x, y);
    }
}

static void run_elements(const SgWorker *worker, const SgCommand *command, SgRect part)
{
    for (int y = part.y; y < sg_rect_bottom(part); y++) {
        for (int x = part.x; x < sg_rect_right(part); x++)
            run_element(worker->memory, command, x, y);
    }
}

static const SgNetworkFormat format = {SG_PRECISION_FLOAT, sg_float_square_bytes,
                                       sg_float_square_pack, .integers = &sg_reference_integers};

const SgCpuStages sg_reference_stages = {
    "plain C",
    &format,
    {
        [SG_STAGE_UNPACK] = run_elements,
        [SG_STAGE_PACK] = run_elements,
        [SG_STAGE_SHRINK] = run_elements,
        [SG_STAGE_GROW] = run_elements,
        [SG_STAGE_FADE] = run_elements,
        [SG_STAGE_SPARE] = run_elements,
        [SG_STAGE_RAMP] = sg_reference_ramp,
        [SG_STAGE_SWEEP] = sg_reference_sweep,
        [SG_STAGE_NOISE_MAP] = run_elements,
        [SG_STAGE_CLEAR] = run_elements,
        [SG_STAGE_MATCH] = sg_reference_match,
        [SG_STAGE_FILTER] = sg_reference_filter,
        [SG_STAGE_RESOLVE] = sg_reference_resolve,
        [SG_STAGE_NLM] = sg_reference_nlm,
        [SG_STAGE_NLM_RIM] = run_elements,
        [SG_STAGE_ENTER] = run_elements,
        [SG_STAGE_CONVOLVE] = sg_reference_convolve,
        [SG_STAGE_LEAVE] = run_elements,
        [SG_STAGE_INTEGERS] = sg_reference_convolve_integers,
        [SG_STAGE_WARP] = run_elements,
        [SG_STAGE_WEIGH] = run_elements,
        [SG_STAGE_BLEND] = run_elements,
    },
};
