/* The plug-in's only changes to its environment, which is not safe to change once a thread runs. */
#pragma once

/* Call it once, before libgimp starts. */
void sg_environment_prepare(void);

/* Where the plug-in is installed, with the manual, the translations and the operation. */
char *sg_environment_get_plug_in_folder(void);

/* GEGL_PATH as GIMP has it, or NULL. */
const char *sg_environment_get_gegl_path(void);
