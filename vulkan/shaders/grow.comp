#version 460
#extension GL_GOOGLE_include_directive : require
/* Doubling. A thread makes the four fine pixels of one coarse pixel, which share their taps. */
#include "common.glsl"

void main()
{
    const SgGrowArgs args = get_grow();
    const SgRect domain = get_domain();
    const SgRect part =
        group_rect(sg_rect_divide(domain, 2), SG_VK_ELEMENT_WIDTH, SG_VK_ELEMENT_HEIGHT);
    const int i = part.x + int(gl_LocalInvocationIndex % SG_VK_ELEMENT_WIDTH);
    const int j = part.y + int(gl_LocalInvocationIndex / SG_VK_ELEMENT_WIDTH);
    const int c = int(gl_WorkGroupID.z);
    vec4 sums = vec4(0);

    [[unroll]] for (int dy = -SG_GROW_RADIUS; dy <= SG_GROW_RADIUS; dy++) {
        vec2 row = vec2(0);
        [[unroll]] for (int dx = -SG_GROW_RADIUS; dx <= SG_GROW_RADIUS; dx++) {
            const float value = sg_read(args.coarse, c, i + dx, j + dy);
            row += vec2(sg_grow_tap(dx), sg_grow_tap(-dx)) * value;
        }
        sums += vec4(sg_grow_tap(dy) * row, sg_grow_tap(-dy) * row);
    }
    [[unroll]] for (int k = 0; k < 4; k++) {
        const int x = 2 * i + k % 2, y = 2 * j + k / 2;
        const uint at = sg_at(args.fine, c, x, y);
        if (contains(domain, x, y))
            store_float(at, load_float(at) + argument(args.gain, c) * sums[k]);
    }
}
