/* Mesa's Vulkan driver in software, whose manifest STILLGRAIN_LAVAPIPE names. */
#pragma once

#include <glib.h>

#define NO_LAVAPIPE "STILLGRAIN_LAVAPIPE is not set. scripts/test sets it, if it has micromamba."

/* Makes it the only driver, with that many threads to a subgroup. The user's cache becomes a folder
 * beside `program`. Call it before g_test_init(). Returns FALSE if the variable is not set. */
gboolean lavapipe_choose(const char *program, int subgroup_size);

/* For a program that has no device: runs one test, which is skipped for that reason. */
int skip_all(const char *reason);
