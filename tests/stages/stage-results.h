/* How near each stage's result must be to its reference's. */
#pragma once

#include "stages/stages.h"

typedef struct {
    uint8_t *expected, *actual; /* whole memories */
    SgRect domain;
    float white; /* the picture's scale */
} Comparison;

/* Fails the test, or makes the command's results in `actual` equal to those in `expected`. */
void compare_results(const Comparison *both, const SgCommand *command);
