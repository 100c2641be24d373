/* Marks text for translation. The domain is named, because the engine also runs inside GIMP. */
#pragma once

#define GETTEXT_PACKAGE "stillgrain"

#include <glib/gi18n-lib.h>
