/* What the plug-in and the operation must agree on. */
#pragma once

/* XCF files hold both, and GIMP drops a filter if either differs. They never change. */
#define SG_OPERATION_NAME "stillgrain:denoise"
#define SG_OPERATION_VERSION "1:0"
