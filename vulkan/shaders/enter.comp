#version 460
#extension GL_GOOGLE_include_directive : require
#include "element.glsl"

layout(constant_id = 1) const int CELL = 1;
layout(constant_id = 2) const int PRECISION = 0;

void compute(int x, int y)
{
    SgEnterArgs args = get_enter();

    args.output_.precision_ = PRECISION;
    sg_enter_sized_cell(args, x, y, CELL);
}
