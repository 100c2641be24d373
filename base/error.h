/* The engine's errors. Every message is a sentence that can be shown to the user as it is. */
#pragma once

#include <glib.h>

#define SG_ERROR (sg_error_quark())
GQuark sg_error_quark(void);

typedef enum {
    SG_ERROR_SETTING,   /* a value is out of range or contradicts another */
    SG_ERROR_PROFILE,   /* a noise profile is damaged, too new or made for another kind of layer */
    SG_ERROR_LAYER,     /* the layer cannot be denoised as it is */
    SG_ERROR_NO_DRIVER, /* there is no driver or no card of that kind */
    SG_ERROR_DEVICE,    /* a device is there, but unusable or lost */
    SG_ERROR_MEMORY,
    SG_ERROR_CANCELLED,
    SG_ERROR_WEAK_CARD, /* it is too old or too slow, which is nothing to warn of */
} SgErrorCode;
