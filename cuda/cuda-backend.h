#pragma once

#include "stages/backend.h"

/* Starts the card with this number. Fails with SG_ERROR_NO_DRIVER where there is no driver or no
 * card. */
SgBackend *sg_cuda_backend_new(int number, GError **error);

/* The cards' names, by number. It fails likewise, and starts no card. */
GStrv sg_cuda_list_cards(GError **error);
