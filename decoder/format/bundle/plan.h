/* What goes into a bundle, and under which names. */
#pragma once

#include "decoder/image/find/inventory.h"
#include "decoder/query/session.h"

/* A zeroed one is empty. It must end before the session. */
struct bundle_plan {
	VECTOR(struct container_member) members; /* in their order, the manifest first */
	struct inventory inventory;
	size_t file_count; /* of those that the manifest lists */

	struct text manifest;
	struct arena names;
};

bool bundle_plan_make(struct bundle_plan *plan, const struct session *session, struct error *err);
void bundle_plan_deinit(struct bundle_plan *plan);
