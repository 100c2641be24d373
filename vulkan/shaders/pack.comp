#version 460
#extension GL_GOOGLE_include_directive : require
#include "element.glsl"

layout(constant_id = 1) const int SAMPLE_TYPE = 0;

void compute(int x, int y)
{
    SgPackArgs args = get_pack();

    args.input_.format.type = SAMPLE_TYPE;
    sg_pack_pixel(args, x, y);
}
