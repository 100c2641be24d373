#version 460
#extension GL_GOOGLE_include_directive : require
#include "element.glsl"

void compute(int x, int y)
{
    sg_nlm_rim_square(get_nlm_rim(), x, y);
}
