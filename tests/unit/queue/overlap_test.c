#include "decoder/queue/overlap.h"

#include "decoder/pt/packet_stream.h"
#include "decoder/queue/queue.h"
#include "tests/unit/support/random.h"
#include "tests/unit/support/random_trace.h"
#include "tests/unit/support/test.h"

static struct bytes slice(const struct text *stream, size_t start, size_t end)
{
	return (struct bytes){ (const uint8_t *)stream->data + start, end - start };
}

static size_t psb_from(const struct text *stream, size_t start)
{
	return start + packet_find_psb(slice(stream, start, stream->length));
}

/* Snapshots of one stream are windows on it, so where the new part starts is known. */
static void snapshots_join_exactly_if_they_share_a_psb_and_never_across_a_hole(void **state)
{
	static struct random_trace trace;
	const struct text *stream = &trace.packets;
	unsigned joined = 0, holes = 0;
	uint64_t seed = 5;

	random_trace_init(&trace, 1, 300000);
	for (unsigned round = 0; round < 2000; round++) {
		size_t first_end = 8000 + random_below(&seed, 20000);
		size_t second_start = first_end - 8000 + random_below(&seed, 12000);
		struct bytes earlier = slice(stream, first_end - 8000, first_end);
		struct bytes later = slice(stream, second_start, second_start + 8100);
		struct overlap overlap;
		bool found = overlap_find(earlier, later, &overlap);

		if (psb_from(stream, second_start) + 40 < first_end)
			assert_true(found);
		if (found)
			assert_int_equal(second_start + overlap.shared,
					 first_end - overlap.padding);
		joined += found;
		holes += !found;
	}
	assert_true(joined > 500 && holes > 500);
	text_deinit(&trace.packets);
}

static void a_queue_finds_psbs_however_it_is_cut_into_buffers(void **state)
{
	static struct random_trace trace;
	struct text scratch = { 0 };
	struct trace_queue queue = { 0 };
	const struct text *stream = &trace.packets;
	uint64_t seed = 9;

	random_trace_init(&trace, 2, 100000);
	for (size_t at = 0, end; at < stream->length; at = end) {
		size_t size = 1 + random_below(&seed, 30);

		end = MIN(at + size, stream->length);
		assert_true(vector_push(&queue.buffers,
					(struct queue_buffer){ slice(stream, at, end), at }));
	}
	for (size_t start = 0; start < stream->length; start += 7)
		assert_int_equal(trace_queue_find_psb(&queue, start, stream->length, &scratch),
				 psb_from(stream, start));
	trace_queue_deinit(&queue);
	text_deinit(&scratch);
	text_deinit(&trace.packets);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			snapshots_join_exactly_if_they_share_a_psb_and_never_across_a_hole),
		cmocka_unit_test(a_queue_finds_psbs_however_it_is_cut_into_buffers),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
