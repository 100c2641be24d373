/* One headless GIMP that runs the plug-in as a job, with its chatter kept off the terminal. */
#pragma once

#include "batch/channel/channel.h"

typedef struct SgHeadless SgHeadless;

/* `program` is what sg_find_gimp() gave. */
SgHeadless *sg_headless_start(GStrv program, gboolean may_convert_pixels, GError **error);
/* Only once it has ended. */
void sg_headless_free(SgHeadless *gimp);

SgChannel *sg_headless_get_channel(const SgHeadless *gimp);

/* Takes note of what all GIMPs have printed, and of which have ended. It does not wait. */
void sg_headless_catch_up(void);

/* Adds what GIMP has warned of since the last call. `warnings` may be NULL. */
void sg_headless_take_warnings(SgHeadless *gimp, GPtrArray *warnings);

/* The last lines that it printed, each after a line break. */
char *sg_headless_get_last_words(const SgHeadless *gimp);

void sg_headless_kill(SgHeadless *gimp);

/* Whether it has ended, and its plug-ins too. */
gboolean sg_headless_has_ended(const SgHeadless *gimp);
