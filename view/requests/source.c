/*
 * api/source: the listing of `function`, or of the hottest. The library alone says which files are
 * read for it. Costs are instructions of a trace, or else samples.
 *
 *	"lines"		[index in "files" or -1, line, text, cost or null without code]
 *	"instructions"	[offset, address, text, line's index, cost, count, flags, inlined, targets]
 *
 * with [function, offset, count] for each target.
 */
#include "base/cleanup.h"
#include "base/map.h"
#include "view/requests/costs.h"
#include "view/requests/table.h"

enum { MOST_TARGETS = 8 };

struct source {
	struct costs costs;
	bool is_past; /* the first function */
};

static void source_deinit(struct source *source)
{
	costs_deinit(&source->costs);
}

static bool begins_file(const struct ptd_listing *listing, uint32_t index)
{
	const struct ptd_listed_line *line = &listing->lines[index];

	return line->file && (!index || !string_equal(line->file, line[-1].file));
}

static void add_lines(struct json *json, const struct ptd_listing *listing)
{
	int64_t file = -1;

	json_begin_array(json, "files");
	for (uint32_t i = 0; i < listing->line_count; i++)
		if (begins_file(listing, i))
			json_string(json, NULL, listing->lines[i].file);
	json_end_array(json);
	json_begin_array(json, "lines");
	for (uint32_t i = 0; i < listing->line_count; i++) {
		const struct ptd_listed_line *line = &listing->lines[i];

		file += begins_file(listing, i);
		json_begin_array(json, NULL);
		json_signed(json, NULL, line->file ? file : -1);
		json_unsigned(json, NULL, line->line);
		json_string(json, NULL, line->text);
		if (line->has_code)
			json_unsigned(json, NULL, line->samples ?: line->cost);
		else
			json_null(json, NULL);
		json_end_array(json);
	}
	json_end_array(json);
}

static void add_instruction(struct request *request, const struct ptd_instruction *instruction)
{
	struct json *json = &request->json;

	json_begin_array(json, NULL);
	json_hex(json, NULL, instruction->offset);
	json_hex(json, NULL, instruction->address);
	json_string(json, NULL, instruction->text);
	json_unsigned(json, NULL, instruction->line);
	json_unsigned(json, NULL, instruction->samples ?: instruction->cost);
	json_unsigned(json, NULL, instruction->count);
	json_unsigned(json, NULL, instruction->flags);
	json_unsigned(json, NULL, instruction->inlined);
	request_name_function(request, instruction->inlined);
	json_begin_array(json, NULL);
	for (uint32_t i = 0; i < MIN(instruction->target_count, MOST_TARGETS); i++) {
		const struct ptd_target *target = &instruction->targets[i];

		json_begin_array(json, NULL);
		json_unsigned(json, NULL, target->function);
		json_hex(json, NULL, target->offset);
		json_unsigned(json, NULL, target->count);
		json_end_array(json);
		request_name_function(request, target->function);
	}
	json_end_array(json);
	json_end_array(json);
}

static void add_listing(struct request *request, const struct ptd_listing *listing)
{
	static const char *const counts[] = {
		[PTD_COUNTS_TRACED] = "trace", [PTD_COUNTS_LBR] = "lbr"
	};
	struct json *json = &request->json;
	struct ptd_event event = { 0 };

	json_unsigned(json, "function", listing->function);
	request_name_function(request, listing->function);
	json_unsigned(json, "cost", listing->samples ?: listing->cost);
	ptd_event(request->recording, listing->event, &event, sizeof(event));
	json_bool(json, "hasSamples", event.kind != PTD_EVENT_TRACE);
	json_unsigned(json, "calls", listing->calls);
	json_string(json, "counts", counts[listing->counts]);
	add_lines(json, listing);
	json_begin_array(json, "instructions");
	for (uint32_t i = 0; i < listing->instruction_count; i++)
		add_instruction(request, &listing->instructions[i]);
	json_end_array(json);
}

static int take_listings(void *context, const void *items, size_t count)
{
	struct source *source = context;

	for (const struct ptd_listing *listing = items; count--; listing++) {
		/* The command line can name several functions, and the first is the hottest. */
		if (source->costs.events.count && listing->event == source->costs.events.items[0])
			source->is_past = true;
		if (!source->is_past && costs_want(&source->costs, listing->event))
			add_listing(source->costs.request, listing);
	}
	return 0;
}

bool answer_source(struct request *request)
{
	AUTO(source_deinit) struct source source = { 0 };

	return costs_init(&source.costs, request) && select_function(request, "symbols") &&
	       costs_conclude(&source.costs,
			      ptd_annotate(request->query, sizeof(struct ptd_listing),
					   take_listings, &source));
}
