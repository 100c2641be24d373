/* Into and out of the networks, in single precision. The arguments are copies, which the stores
 * cannot alias. */
#include "fallback/vector.h"

#include "stages/tensor-math.h"

void SG_VECTOR(enter)(const SgWorker *worker, const SgCommand *command, SgRect part)
{
    SgEnterArgs args = command->enter;

    args.output.precision = SG_PRECISION_FLOAT;
    for (int y = part.y; y < sg_rect_bottom(part); y++) {
        for (int x = part.x; x < sg_rect_right(part); x++)
            sg_enter_cell(worker->memory, &args, x, y);
    }
}

void SG_VECTOR(leave)(const SgWorker *worker, const SgCommand *command, SgRect part)
{
    SgLeaveArgs args = command->leave;

    args.change.precision = SG_PRECISION_FLOAT;
    for (int y = part.y; y < sg_rect_bottom(part); y++) {
        for (int x = part.x; x < sg_rect_right(part); x++)
            sg_leave_pixel(worker->memory, &args, x, y);
    }
}
