#version 460
#extension GL_GOOGLE_include_directive : require
/* BM3D's weighted mean. The weights lie at patch corners, and a separable filter spreads them. */
#include "common.glsl"

const int MARGIN = SG_PATCH - 1, WIDTH = SG_VK_ELEMENT_WIDTH, STRIDE = WIDTH + MARGIN;
const int ROWS = SG_VK_ELEMENT_HEIGHT + MARGIN;

shared float corners[ROWS * STRIDE], row_sums[ROWS * WIDTH];

void main()
{
    const SgResolveArgs args = get_resolve();
    const SgRect part = group_rect(get_domain(), WIDTH, SG_VK_ELEMENT_HEIGHT);
    const int thread = int(gl_LocalInvocationIndex), c = int(gl_WorkGroupID.z);

    for (int n = thread; n < ROWS * STRIDE; n += THREADS) {
        const int x = part.x - MARGIN + n % STRIDE, y = part.y - MARGIN + n / STRIDE;
        corners[n] =
            contains(args.weights.rect, x, y) ? constant_int(sg_at(args.weights, c, x, y)) : 0;
    }
    barrier();
    for (int n = thread; n < ROWS * WIDTH; n += THREADS) {
        precise float sum = 0;
        [[unroll]] for (int i = 0; i < SG_PATCH; i++)
            sum += sg_window(i) * corners[n / WIDTH * STRIDE + n % WIDTH + i];
        row_sums[n] = sum;
    }
    barrier();

    const int x = part.x + thread % WIDTH, y = part.y + thread / WIDTH;
    float weight = 0;

    if (!contains(get_domain(), x, y))
        return;
    [[unroll]] for (int i = 0; i < SG_PATCH; i++)
        weight += sg_window(i) * row_sums[thread + i * WIDTH];
    store_float(sg_at(args.output_, c, x, y),
                sg_resolve_value(sg_get(args.noisy, c, x, y),
                                 constant_int(sg_at(args.removed, c, x, y)), weight,
                                 argument(args.unit, c)));
}
