/* The size of a card, which bounds how many jobs may share it. */
#pragma once

#include <glib.h>

/* `device` is a value of that setting, under which this process has started a card. Where the
 * driver does not tell, it is that of a small card. */
guint64 sg_card_measure_memory(const char *device);
