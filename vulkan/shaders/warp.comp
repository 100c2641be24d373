#version 460
#extension GL_GOOGLE_include_directive : require
#define MAY_FUSE
#include "element.glsl"

layout(constant_id = 1) const int SAMPLE_TYPE = 0;
layout(constant_id = 2) const int COLORS = 1;

void compute(int x, int y)
{
    SgWarpArgs args = get_warp();

    args.mean.format = SgFormat(SAMPLE_TYPE, COLORS, 1, 0);
    sg_warp_pixel(args, x, y);
}
