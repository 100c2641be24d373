/* How near each stage's result must be to its reference's. */
#pragma once

#include "stages/backend.h"

/* On a copy of the memory `before`. Returns the back end's memory. */
uint8_t *run_command(SgBackend *backend, const SgCommand *command, const uint8_t *before,
                     gsize bytes);

typedef struct {
    uint8_t *expected, *actual; /* whole memories */
    SgRect domain;
    float white; /* the picture's scale */
} Comparison;

/* Fails the test, or makes the command's results in `actual` equal to those in `expected`. */
void compare_results(const Comparison *both, const SgCommand *command);
