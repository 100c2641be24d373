/* What all shaders share. translated.glsl holds what this one names of the C headers. */
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_spirv_intrinsics : require

/* SignedZeroInfNanPreserve for 32 bits, or a compiler may drop the tests for missing pixels. */
spirv_execution_mode(capabilities = [4466], 4461, 32);

/* launch.c gives the constants from 1 on their values. */
layout(local_size_x_id = 0) in;
const int THREADS = int(gl_WorkGroupSize.x);

/* A command may be cut into bands of work groups, which are dispatched one by one. */
layout(push_constant) uniform Band
{
    int first_row;
};

#include "arithmetic.glsl"
#include "doubles.glsl"
#include "memory.glsl"

#include "translated.glsl"

int group_row()
{
    return first_row + int(gl_WorkGroupID.y);
}

/* This work group's part of the domain, at its full size even where that sticks out. */
SgRect group_rect(SgRect domain, int width, int height)
{
    return SgRect(domain.x + int(gl_WorkGroupID.x) * width, domain.y + group_row() * height, width,
                  height);
}

bool contains(SgRect rect, int x, int y)
{
    return sg_rect_contains(rect, x, y) != 0;
}
