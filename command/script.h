/* The Script-Fu program that calls the batch procedure. */
#pragma once

#include "command/options.h"

/* The program holds nothing that the user typed. It takes that from the variables which this adds
 * to `environment`, so that no quoting can go wrong. */
char *sg_script_new(const SgOptions *options, GStrv *environment);
