/* Who may read an output: nobody who may not read its input. */
#pragma once

/* For a folder that holds drafts of it. */
int sg_access_get_folder_mode(const char *input);

/* `replaced` may be NULL. Its owner, permissions and extended attributes go to the draft. Nothing
 * fails, since many file systems have none of these. */
void sg_access_pass_on(const char *input, const char *replaced, const char *draft);
