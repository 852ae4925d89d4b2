#include "decoder/flow/gap.h"

static const struct {
	const char *name, *explanation;
} causes[GAP_CAUSE_COUNT] = {
	[GAP_OVERFLOW] = { "overflow", "the processor dropped packets" },
	[GAP_LOST_DATA] = { "lost_data", "trace was lost before it reached the file" },
	[GAP_MISSING_CODE] = { "missing_code", "the code that ran is not at hand" },
	[GAP_MISMATCH] = { "mismatch", "the trace does not fit the code" },
	[GAP_BAD_PACKET] = { "bad_packet", "trace bytes are damaged" },
	[GAP_ENDLESS_LOOP] = { "endless_loop", "the code loops without leaving packets" },
	[GAP_SNAPSHOT_HOLE] = { "snapshot_hole", "nothing was kept between two snapshots" },
	[GAP_GUEST] = { "guest", "a virtual machine ran, and its code is not at hand" },
};

const char *gap_cause_name(enum gap_cause cause)
{
	return causes[cause].name;
}

const char *gap_cause_explanation(enum gap_cause cause)
{
	return causes[cause].explanation;
}
