#version 460
#extension GL_GOOGLE_include_directive : require
#include "element.glsl"

layout(constant_id = 1) const int SAMPLE_TYPE = 0;
layout(constant_id = 2) const int COLORS = 1;

void compute(int x, int y)
{
    SgBlendArgs args = get_blend();

    args.mean.format = args.output_.format = SgFormat(SAMPLE_TYPE, COLORS, 1, 0);
    sg_blend_pixel(args, x, y);
}
