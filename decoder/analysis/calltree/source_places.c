#include "decoder/analysis/calltree/source_places.h"

static struct row_key row_key_of(struct source_place place)
{
	return (struct row_key){ .function = place.function, .line = place.line };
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

struct instruction {
	const struct function *function;
	uint64_t offset;
};

static uint64_t instruction_hash(struct instruction at)
{
	return hash_u64((uintptr_t)at.function + at.offset);
}

static bool instruction_equal(struct instruction a, struct instruction b)
{
	return a.function == b.function && a.offset == b.offset;
}

DEFINE_MAP(known_places, struct instruction, uint32_t, instruction_hash, instruction_equal);

struct source_places {
	bool by_inlined, by_line, failed;
	struct place_numbers numbers; /* they count from 1 */
	struct known_places known;
	VECTOR(struct place_run) runs;
	VECTOR(size_t) run_lists; /* by block: 1 more than the index of its first run */
};

struct source_places *source_places_create(bool by_inlined, bool by_line)
{
	struct source_places *places = calloc(1, sizeof(*places));

	if (places) {
		places->by_inlined = by_inlined;
		places->by_line = by_line;
	}
	return places;
}

void source_places_destroy(struct source_places *places)
{
	if (!places)
		return;
	place_numbers_deinit(&places->numbers);
	known_places_deinit(&places->known);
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

static uint32_t number_of(struct source_places *places, struct source_place place)
{
	if (!function_is_inlined(place.function) && !place.line)
		return NO_PLACE;

	uint32_t *number = place_numbers_find(&places->numbers, place);

	if (number)
		return *number;
	if (place.line && place.caller)
		place.alone =
			number_of(places, (struct source_place){ place.function, place.line });
	else if (place.line)
		place.alone = (uint32_t)places->numbers.entries.count + 1;
	number = place_numbers_insert(&places->numbers, place);
	places->failed |= !number;
	return number ? *number = (uint32_t)places->numbers.entries.count : NO_PLACE;
}

/* Of a line in `call`, or in `function` itself if that is NULL. */
static uint32_t place_of_line(struct source_places *places, const struct function *function,
			      const struct inlined_call *call, const struct source_frame *line)
{
	struct source_place place = { call ? call->function : function };

	if (places->by_line && line && line->file && line->line)
		place.line = line;
	if (call)
		place.caller = place_of_line(places, function, call->caller, &call->site);
	return number_of(places, place);
}

static uint32_t find_place(struct source_places *places, const struct function *function,
			   uint64_t offset)
{
	struct source_location location = { 0 };

	if (places->by_line)
		location = image_source_at(function->image, offset);

	uint32_t number = place_of_line(
		places, function,
		places->by_inlined ? image_inlined_call_at(function->image, offset) : NULL,
		location.frames);

	if (number) {
		uint64_t *lowest = &places->numbers.entries.items[number - 1].key.offset;

		*lowest = *lowest ? MIN(*lowest, offset) : offset;
	}
	return number;
}

uint32_t source_places_at(struct source_places *places, const struct function *function,
			  uint64_t offset)
{
	struct instruction at = { function, offset };
	uint32_t *known = known_places_find(&places->known, at);

	if (!function)
		return NO_PLACE;
	if (!known && (known = known_places_insert(&places->known, at)))
		*known = find_place(places, function, offset);
	places->failed |= !known;
	return known ? *known : NO_PLACE;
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
		uint32_t place = find_place(places, info->function, offset);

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
