/* Cuts a program into submissions that each take a short time. A display's driver resets a card
 * that is busy with one for about 2 s, and cards differ a thousandfold in speed. */
#pragma once

#include "vulkan/pipelines.h"

#define SG_VULKAN_SUBMISSION_SECONDS 0.025

/* Some rows of a command's work groups. */
typedef struct {
    guint command; /* its place in the program */
    SgVulkanLaunch launch;
    SgVulkanPipeline *pipeline;
    int first_row, rows;
    gboolean starts_submission;
    double seconds; /* as expected, and once it has run, as measured */
} SgVulkanDispatch;

/* Adds a whole command to the SgVulkanDispatch, in as many bands as it needs. */
void sg_vulkan_pace(GArray *dispatches, SgVulkanDispatch whole);

/* Takes each pipeline's speed from the measured dispatches. */
void sg_vulkan_learn_pace(const GArray *dispatches);
