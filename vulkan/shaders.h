/* The compiled shaders, which translator/build_shaders.py writes. A stage's has the stage's name.
 */
#pragma once

#include "stages/stages.h"

enum {
    SG_MATRICES_SHADER = SG_STAGE_COUNT,
    SG_SHADER_COUNT
};

typedef struct {
    const char *name;
    const uint32_t *code; /* SPIR-V; NULL for a stage that only the CPU has */
    size_t bytes;
} SgShader;

extern const SgShader sg_shaders[SG_SHADER_COUNT];
extern const char sg_shaders_digest[];
