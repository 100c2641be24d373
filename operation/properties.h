/* The settings table as properties of a GEGL operation. A property's id is its row, from 1. */
#pragma once

#include "engine/engine.h"

#include <glib-object.h>

void sg_properties_install(GObjectClass *class);
void sg_properties_set(SgSettings *settings, guint id, const GValue *value);
void sg_properties_get(const SgSettings *settings, guint id, GValue *value);
