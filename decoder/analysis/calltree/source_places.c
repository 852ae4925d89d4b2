#include "decoder/analysis/calltree/source_places.h"

static struct row_key row_key_of(struct source_place place)
{
	return (struct row_key){ .function = place.function,
				 .inlined = place.inlined,
				 .line = place.line };
}

static uint64_t place_hash(struct source_place place)
{
	return hash_combine(row_key_hash(row_key_of(place)), place.caller);
}

static bool place_equal(struct source_place a, struct source_place b)
{
	return a.caller == b.caller && row_key_equal(row_key_of(a), row_key_of(b));
}

DEFINE_MAP(place_numbers, struct source_place, uint32_t, place_hash, place_equal);

struct source_places {
	bool by_inlined, by_line, failed;
	struct place_numbers numbers; /* they count from 1 */
	VECTOR(struct place_run) runs;
	VECTOR(size_t) run_lists; /* by block: 1 more than the index of its first run */
};

struct source_places *source_places_create(const struct sort_order *order)
{
	struct source_places *places = calloc(1, sizeof(*places));

	if (places) {
		places->by_inlined = order->inlines;
		places->by_line = sort_order_has(order, SORT_SRCLINE);
	}
	return places;
}

void source_places_destroy(struct source_places *places)
{
	if (!places)
		return;
	place_numbers_deinit(&places->numbers);
	vector_deinit(&places->runs);
	vector_deinit(&places->run_lists);
	free(places);
}

bool source_places_failed(const struct source_places *places)
{
	return places->failed;
}

struct source_place source_places_get(const struct source_places *places, uint32_t place)
{
	return place ? places->numbers.entries.items[place - 1].key : (struct source_place){ 0 };
}

static uint32_t number_of(struct source_places *places, struct source_place place,
			  const struct source_frame *frame)
{
	if (places->by_line && frame->file && frame->line)
		place.line = frame;
	if (!place.inlined && !place.line)
		return NO_PLACE;

	uint32_t *number = place_numbers_insert(&places->numbers, place);

	if (number && !*number)
		*number = (uint32_t)places->numbers.entries.count;
	places->failed |= !number;
	return number ? *number : NO_PLACE;
}

uint32_t source_places_at(struct source_places *places, const struct function *function,
			  uint64_t offset)
{
	struct source_location location =
		function ? image_source_at(function->image, offset) : (struct source_location){ 0 };

	if (!location.count)
		return NO_PLACE;

	size_t outermost = places->by_inlined ? location.count - 1 : 0;
	uint32_t place =
		number_of(places, (struct source_place){ function }, &location.frames[outermost]);

	for (const struct source_frame *frame = &location.frames[outermost];
	     frame-- > location.frames;)
		if (frame->function)
			place = number_of(places,
					  (struct source_place){ function, frame, .caller = place },
					  frame);
	return place;
}

static bool list_runs(struct source_places *places, const struct block_graph *graph, uint32_t block)
{
	const struct block_info *info = &graph->infos[block];
	unsigned count = graph->blocks[block].insn_count;
	uint64_t offset = info->offset;

	if (!vector_reserve(&places->runs, count + 1))
		return false;
	places->run_lists.items[block] = places->runs.count + 1;
	for (unsigned i = 0; i < count; offset += block_insn_length(info, i++)) {
		uint32_t place = source_places_at(places, info->function, offset);

		if (!i || vector_last(&places->runs)->place != place)
			places->runs.items[places->runs.count++] = (struct place_run){ place };
		vector_last(&places->runs)->count++;
	}
	places->runs.items[places->runs.count++] = (struct place_run){ 0 };
	return true;
}

const struct place_run *source_places_of_block(struct source_places *places,
					       const struct block_graph *graph, uint32_t block)
{
	static const struct place_run none;

	if (vector_extend_to(&places->run_lists, (size_t)block + 1) &&
	    (places->run_lists.items[block] || list_runs(places, graph, block)))
		return &places->runs.items[places->run_lists.items[block] - 1];
	places->failed = true;
	return &none;
}
