#pragma once

#include "base/error.h"

#include <string.h>

/* Expects an error that names the cause, and frees it. */
static inline void assert_refusal(GError *error, SgErrorCode code, const char *cause)
{
    g_assert_error(error, SG_ERROR, (int)code);
    if (!strstr(error->message, cause))
        g_error("\"%s\" does not say \"%s\"", error->message, cause);
    g_error_free(error);
}
