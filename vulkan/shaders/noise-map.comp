#version 460
#extension GL_GOOGLE_include_directive : require
#include "element.glsl"

void compute(int x, int y)
{
    sg_noise_map_point(get_noise_map(), x, y);
}
