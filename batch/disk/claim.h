/* The right to write one output, among all runs that share its folder.
 *
 * A claim is a hidden folder beside the output, which holds a locked file and the draft. The system
 * drops the lock however a run ends, so the next run can tell leftovers from work in progress. */
#pragma once

#include <gio/gio.h>

typedef struct SgClaim SgClaim;

/* Makes the output's folder. Fails with G_IO_ERROR_BUSY while another process has the claim. */
SgClaim *sg_claim_new(const char *input, const char *output, GError **error);

/* Also deletes a draft that was not published. */
void sg_claim_free(SgClaim *claim);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SgClaim, sg_claim_free)

/* A new path to write to. */
char *sg_claim_name_draft(const SgClaim *claim, const char *extension);

/* Fails with G_IO_ERROR_NO_SPACE if the disk or the user's quota is full. */
gboolean sg_claim_check_space(const SgClaim *claim, GError **error);

/* Puts the draft in the output's place in one step, with the permissions of access.h. Fails if what
 * is there has changed since the claim was made. */
gboolean sg_claim_publish(const SgClaim *claim, const char *draft, GError **error);

/* Deletes what runs that were killed have left in a folder. The caller must hold no claim. */
void sg_claim_sweep(const char *folder);

/* Gives a run that is being ended a few seconds to let go of its claim, and deletes that. */
void sg_claim_await_end(const char *output);
