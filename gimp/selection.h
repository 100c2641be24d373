/* Changing the selection for a moment, with no undo step. GIMP shapes a filter by the selection
 * that there is when the filter is added or copied. */
#pragma once

#include <libgimp/gimp.h>

/* The selection is as before once this is returned. */
typedef struct SgSelectionLoan SgSelectionLoan;
void sg_selection_return(SgSelectionLoan *loan);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SgSelectionLoan, sg_selection_return)

/* Selects nothing. */
SgSelectionLoan *sg_selection_lift(GimpImage *image);

/* Makes the selection's bounds span the drawable, as far as the canvas does, by selecting two of
 * its corners too faintly to be seen. */
SgSelectionLoan *sg_selection_span(GimpDrawable *drawable);
