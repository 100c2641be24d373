/* What a method changed, before grain is put back. With these kept, Keep grain runs no method. */
#pragma once

#include "base/geometry.h"

#include <glib.h>

/* Of one pixel of this format. The layout is the engine's own. */
gsize sg_change_bytes(SgFormat format);

/* Turns a row of `count` pixels and their changes into exactly the pixels that sg_denoise() writes
 * with this `grain`, from 0 to 100. Any thread may call it. `result` must not overlap `pixels`. */
void sg_changes_apply(SgFormat format, const void *pixels, const void *changes, double grain,
                      int count, void *result);

/* Copies the chroma of `count` changes, or their luma. Each depends on its own slider alone. */
void sg_changes_copy_part(SgFormat format, const void *from, gboolean is_chroma, int count,
                          void *to);
