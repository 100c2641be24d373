/* Tests that every device must pass. `device` is a value of the setting of that name. */
#pragma once

#include "stages/backend.h"

void add_estimate_checks(const char *device);
void add_gain_checks(const char *device);
void add_pattern_checks(const char *device);
void add_geometry_checks(const char *device);
void add_value_checks(const char *device);
void add_tone_checks(const char *device);
void add_slider_checks(const char *device);
void add_finish_checks(const char *device);
void add_kind_checks(const char *device);
void add_evenness_checks(const char *device);
void add_property_checks(const char *device);
void add_network_checks(const char *device);
void add_stack_checks(const char *device);

/* All of those, and more that only a card must pass. */
void add_card_checks(const char *device);

/* Holds each stage to its C reference. `new_backends` returns a GPtrArray of SgBackend that frees
 * them, or skips the test and returns NULL. */
void add_stage_checks(const char *device, GPtrArray *(*new_backends)(void));
/* Parts of those. */
void add_ct_stage_checks(const char *device, GPtrArray *(*new_backends)(void));
void add_stack_stage_checks(const char *device, GPtrArray *(*new_backends)(void));
