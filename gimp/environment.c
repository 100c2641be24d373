#include "gimp/environment.h"

#include <libgimp/gimp.h>

static char *gegl_path;

void sg_environment_prepare(void)
{
    /* CUDA starts 0.1 s sooner with no more queues than we have streams. */
    g_setenv("CUDA_DEVICE_MAX_CONNECTIONS", "2", FALSE);
    /* Buffers need no operations, and loading them is half of GEGL's start. */
    gegl_path = g_strdup(g_getenv("GEGL_PATH"));
    g_setenv("GEGL_PATH", "", TRUE);
}

char *sg_environment_get_plug_in_folder(void)
{
    return g_path_get_dirname(gimp_get_progname());
}

const char *sg_environment_get_gegl_path(void)
{
    return gegl_path;
}
