/* The names that scripts and saved files rely on. */
#pragma once

#define SG_FILTER_NAME "plug-in-stillgrain"
#define SG_BATCH_NAME "plug-in-stillgrain-batch"
#define SG_STACK_NAME "plug-in-stillgrain-stack"
#define SG_RECONSTRUCT_NAME "plug-in-stillgrain-reconstruct"

/* XCF files hold both, and GIMP drops a filter if either differs. They never change. */
#define SG_OPERATION_NAME "stillgrain:denoise"
#define SG_OPERATION_VERSION "1:0"
