/* The rows of memory that a thread will touch next. A kernel asks for a few of their cache lines
 * after each product, so that they arrive while it computes. */
#pragma once

#include "fallback/cpu-stages.h"

#define SG_LOOK_AHEAD_ROWS 192

struct SgLookAhead {
    const uint8_t *next, *end; /* of the row at hand */
    int pace;                  /* lines for each call */
    int calls;
    int count;
    struct {
        const uint8_t *start, *end;
    } rows[SG_LOOK_AHEAD_ROWS];
};

SG_INLINE void sg_look_ahead(SgLookAhead *ahead)
{
    ahead->calls++;
    if (ahead->next >= ahead->end) {
        if (ahead->count == 0)
            return;
        ahead->count--;
        ahead->next = ahead->rows[ahead->count].start;
        ahead->end = ahead->rows[ahead->count].end;
    }
    const uint8_t *next = ahead->next;

    for (int i = ahead->pace; i > 0 && next < ahead->end; i--, next += SG_CACHE_LINE)
        __builtin_prefetch(next, 0, 2);
    ahead->next = next;
}
