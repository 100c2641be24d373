#include "stages/program.h"

#define ROW_ALIGNMENT_ELEMENTS 32 /* 128 bytes: a GPU's cache line, two of a CPU's */

SgProgram *sg_program_new(gsize first_free)
{
    SgProgram *program = g_new0(SgProgram, 1);
    program->commands = g_array_new(FALSE, FALSE, sizeof(SgCommand));
    program->used = program->peak = sg_memory_align(first_free);
    return program;
}

void sg_program_free(SgProgram *program)
{
    g_array_unref(program->commands);
    g_free(program);
}

gsize sg_memory_align(gsize bytes)
{
    return (bytes + SG_MEMORY_ALIGNMENT - 1) / SG_MEMORY_ALIGNMENT * SG_MEMORY_ALIGNMENT;
}

uint8_t *sg_memory_align_pointer(uint8_t *pointer)
{
    return pointer + (sg_memory_align((gsize)pointer) - (gsize)pointer);
}

SgOffset sg_program_allocate(SgProgram *program, gsize bytes)
{
    SgOffset offset = program->used;
    program->used += sg_memory_align(bytes);
    program->peak = MAX(program->peak, program->used);
    return offset;
}

SgPlanes sg_program_new_planes(SgProgram *program, SgRect rect, int channels)
{
    int stride = sg_divide_up(rect.width, ROW_ALIGNMENT_ELEMENTS) * ROW_ALIGNMENT_ELEMENTS;
    gsize bytes = sizeof(float) * stride * rect.height * channels;
    return (SgPlanes){sg_program_allocate(program, bytes), rect, stride, channels};
}

SgPlanes sg_planes_take(SgPlanes planes, int first, int end)
{
    planes.offset += sizeof(float) * first * planes.rect.height * planes.stride;
    planes.channels = end - first;
    return planes;
}

void sg_program_add(SgProgram *program, SgCommand command)
{
    g_array_append_val(program->commands, command);
}
