#version 460
#extension GL_GOOGLE_include_directive : require
#include "element.glsl"

void compute(int x, int y)
{
    sg_weigh_pixel(get_weigh(), x, y);
}
