/* Ways to a first guess at where a frame lies. All return FALSE if they have none. */
#pragma once

#include "engine/stack/align/homography.h"

/* Tries every shift of up to a third of these tiny images. */
gboolean sg_search_shift(SgImage reference, SgImage frame, SgGauge gauge, SgArena *arena,
                         SgHomography *guess);

/* Finds the same constellation of bright points in both, at any shift and turn. */
gboolean sg_search_points(SgImage reference, SgImage frame, SgGauge gauge, SgHomography *guess);

/* The same, without the points that both have in one place. */
gboolean sg_search_moving_points(SgImage reference, SgImage frame, SgGauge gauge,
                                 SgHomography *guess);
