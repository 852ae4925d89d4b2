#include "decoder/analysis/tracks/track_set.h"

#include "base/cleanup.h"
#include "tests/unit/support/random.h"
#include "tests/unit/support/test.h"

enum { BOXES = 20000, COARSEST = 16, ROOM = 3000 };

static void fill(struct track_set *set)
{
	uint64_t random = 1, now = 0;

	for (int i = 0; i < BOXES; i++) {
		struct track *track =
			track_set_get(set, random_below(&random, 3), (struct cpu_task){ 0 });
		uint64_t length = random_below(&random, 1u << random_below(&random, 10));
		struct box box = { now,
				   now + length,
				   .value = random_below(&random, 5),
				   .count = 1,
				   .depth = (int16_t)random_below(&random, 4),
				   .fill = 100 };

		now += length + 1;
		assert_true(track_set_add(set, &track->calls, &box));
	}
	assert_true(track_set_finish(set));
}

static void a_full_set_drops_levels_and_no_call(void **state)
{
	AUTO(track_set_deinit) struct track_set full = { { 0, COARSEST }, ROOM };
	AUTO(track_set_deinit) struct track_set roomy = { { 0, COARSEST } };

	fill(&full);
	fill(&roomy);
	assert_in_range(full.setup.finest, 4, COARSEST - 1);
	assert_in_range(full.setup.boxes, 1, ROOM + ROOM / 10); /* the last cells come on top */
	for (unsigned level = full.setup.finest; level <= COARSEST; level++) {
		struct box_choice all = { { 0, UINT64_MAX }, level, true, UINT64_MAX };
		AUTO(boxes_deinit) struct boxes kept = { 0 }, wanted = { 0 };
		uint64_t calls = 0;

		for (uint64_t thread = 0; thread < 3; thread++)
			assert_true(
				track_collect(&full, track_set_find(&full, thread), all, &kept) &&
				track_collect(&roomy, track_set_find(&roomy, thread), all,
					      &wanted));
		assert_int_equal(kept.count, wanted.count);
		for (size_t i = 0; i < MIN(kept.count, wanted.count); i++) {
			assert_int_equal(kept.items[i].start, wanted.items[i].start);
			assert_int_equal(kept.items[i].value, wanted.items[i].value);
			calls += kept.items[i].count;
		}
		assert_int_equal(calls, BOXES);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(a_full_set_drops_levels_and_no_call) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
