/* What the formats for profile-guided optimisers share: the ranges and branches of one binary. */
#pragma once

#include "decoder/analysis/code/profile.h"
#include "decoder/format/export/job.h"

/* What a client counts addresses from. */
enum pgo_base {
	PGO_FILE_OFFSETS,
	PGO_LINK_ADDRESSES,
	PGO_FROM_TEXT_PAGE, /* from the page on which the first executable segment begins */
};

/* All places are in the client's terms. */
struct pgo_profile {
	struct code_ranges ranges;
	struct code_branches branches; /* with both ends in the binary */
	struct code_branches arrivals; /* from other binaries */
	VECTOR(struct code_hit) hits;
};

struct pgo_client {
	enum pgo_base base;
	bool takes_samples; /* it can do without ranges */
	void (*write)(struct writer *out, const struct pgo_profile *profile);
};

/* Chooses the binary, and has the client write its profile. */
bool pgo_export(const struct export_job *job, const struct pgo_client *client, struct error *err);

/* A line in the notation of LLVM and AutoFDO, such as "4f0-51c:12". */
void pgo_write_pair(struct writer *out, uint64_t first, const char *separator, uint64_t second,
		    uint64_t count);
/* A line with the number of ranges, and such a line for each. */
void pgo_write_ranges(struct writer *out, const struct code_ranges *ranges);
