/* Adds up what LOST, LOST_SAMPLES and THROTTLE records say, counting no drop twice. */
#pragma once

#include "decoder/samples/quality.h"

/* Two accounts of the same full buffers. A zeroed one is ready for use. */
struct losses {
	uint64_t by_kernel;   /* in LOST records, each written once there was room again */
	uint64_t by_recorder; /* in the totals that perf record appends */
};

/* Takes any record. True if it says that samples are missing just before it. */
bool losses_note(struct losses *losses, const struct perf_record *record,
		 struct sample_quality *quality);
