/* Why a stretch of execution is not in the result. */
#pragma once

#include "base/compiler.h"

enum gap_cause {
	GAP_OVERFLOW,
	GAP_LOST_DATA,
	GAP_MISSING_CODE,
	GAP_MISMATCH,
	GAP_BAD_PACKET,
	GAP_ENDLESS_LOOP,
	GAP_SNAPSHOT_HOLE,
	GAP_GUEST,
	GAP_CAUSE_COUNT
};

/* The name in JSON, such as "lost_data". */
const char *gap_cause_name(enum gap_cause cause);
/* What happened, as a clause: "the processor dropped packets". */
const char *gap_cause_explanation(enum gap_cause cause);
