/* Any bytes as a packed file. The quick look must not deny what unpacking then finds. */
#include "base/cleanup.h"
#include "base/unpack.h"
#include "perfdata/file.h"
#include "tests/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct unpack_goal *goal = &perf_recording_goal;
	struct bytes input = { data, size };
	AUTO(unpacked_deinit) struct unpacked unpacked;
	struct error err;
	bool is_found = unpacked_init(&unpacked, input, goal, &err) &&
			(unpacked.index.members.count || goal->is_met_by(unpacked.bytes));

	require(unpack_look_for(goal, input) == UNPACK_MAY_HOLD_GOAL || !is_found);
	return 0;
}
