/* How a batch tells the command `stillgrain` what it does. A plug-in writes to GIMP's output, which
 * the command reads. There an event is one line: the mark, and the GVariant (kind, text, data). */
#pragma once

/* Set by the command. */
#define SG_EVENTS_VARIABLE "STILLGRAIN_EVENTS"
/* The outputs that GIMP has ended on twice, as URIs with a space between them. */
#define SG_GIVEN_UP_VARIABLE "STILLGRAIN_GIVEN_UP"
/* The number changes with the events, since command and plug-in can be installed apart. */
#define SG_EVENT_MARK "stillgrain-event-2 "
#define SG_EVENT_TYPE "(isv)"

typedef enum {
    SG_EVENT_PROGRESS, /* the line to show; the current output's path */
    SG_EVENT_DENOISED, /* these three: a line on the file; its dictionary */
    SG_EVENT_FAILED,
    SG_EVENT_PASSED_OVER,
    SG_EVENT_WARNING, /* why a card that is there was not used; nothing */
    SG_EVENT_END,     /* the summary; the run's dictionary */
    SG_EVENT_REFUSED, /* why nothing was begun; nothing */
} SgEventKind;
