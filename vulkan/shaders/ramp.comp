#version 460
#extension GL_GOOGLE_include_directive : require
#define MAY_FUSE
#include "element.glsl"

void compute(int x, int y)
{
    sg_ramp_element(get_ramp(), x, y);
}
