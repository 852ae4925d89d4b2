/* Judges the code that a perf map or a jitdump lists, and finds where its names are in doubt. */
#include "base/cleanup.h"
#include "decoder/image/contents.h"

static bool share_name(const struct symbol *a, const struct symbol *b)
{
	return a->name && b->name && strcmp(a->name, b->name) == 0;
}

static bool add_range(struct offset_ranges *ranges, uint64_t start, uint64_t end)
{
	if (start >= end)
		return true;
	if (!ranges->count || vector_last(ranges)->end < start)
		return vector_push(ranges, (struct offset_range){ start, end });
	vector_last(ranges)->end = MAX(vector_last(ranges)->end, end);
	return true;
}

/* Where symbols with different names overlap, and all of `also`, which may be NULL. */
static bool find_overlaps(const struct symbols *symbols, const struct symbol *also,
			  struct offset_ranges *overlaps)
{
	AUTO_FREE uint32_t *order = symbols_order(symbols);
	const struct symbol *furthest = NULL;
	uint64_t others_end = 0; /* how far those with another name than `furthest` reach */

	for (size_t i = 0; order && i < symbols->count; i++) {
		const struct symbol *symbol = &symbols->items[order[i]];
		bool is_same = !furthest || share_name(symbol, furthest);
		uint64_t rival_end = is_same ? others_end : furthest->end;

		if (!add_range(overlaps, symbol->start,
			       symbol == also ? symbol->end : MIN(symbol->end, rival_end)))
			return false;
		if (!is_same)
			others_end = MAX(others_end, MIN(symbol->end, furthest->end));
		if (!furthest || symbol->end > furthest->end)
			furthest = symbol;
	}
	return order;
}

void contents_doubt_reused_addresses(struct contents *contents, struct search *search,
				     const struct symbol *cut)
{
	if (contents->origin.mismatch)
		return;
	search->failed |= !find_overlaps(&contents->listed, NULL, &contents->uncertain);
	if (contents->uncertain.count)
		contents->origin.mismatch = MISMATCH_REUSED;
	else if (cut)
		contents->origin.mismatch = MISMATCH_CUT;
	if (!cut)
		return;
	contents->uncertain.count = 0;
	search->failed |= !find_overlaps(&contents->listed, cut, &contents->uncertain);
}

static int by_start(const void *a, const void *b)
{
	return COMPARE(((const struct offset_range *)a)->start,
		       ((const struct offset_range *)b)->start);
}

/* Without times, any load that shares an address with another may not be the one that ran there. */
static bool doubt_overlapping_loads(struct contents *contents)
{
	const struct jit_loads *loads = &contents->jit;
	const struct jit_load *end = loads->items + loads->count;
	struct symbols placed = { 0 };
	struct offset_ranges shared = { 0 }, doubted = { 0 };
	bool ok = true;

	for (const struct jit_load *load = loads->items; ok && load < end; load++)
		ok = vector_push(&placed, symbol_generated(load->address, load->size, NULL));
	ok = ok && find_overlaps(&placed, NULL, &shared);
	for (const struct jit_load *load = loads->items; ok && load < end; load++) {
		size_t i = PARTITION_POINT(k, shared.count, shared.items[k].end <= load->address);

		if (i < shared.count &&
		    shared.items[i].start < add_saturating(load->address, load->size))
			ok = vector_push(
				&doubted,
				(struct offset_range){ load->offset, load->offset + load->size });
	}
	vector_sort(&doubted, by_start);
	vector_for_each(range, &doubted)
		ok = ok && add_range(&contents->uncertain, range->start, range->end);
	vector_deinit(&placed);
	vector_deinit(&shared);
	vector_deinit(&doubted);
	return ok;
}

/* False if there is none at `path`, or it is another process's. */
static bool open_jitdump(struct contents *contents, struct search *search, const char *path)
{
	const struct evidence *process = &search->spec->evidence;
	const struct jit_loads *loads = &contents->jit;
	struct generated_code code = { 0 };

	contents_read_jitdump(contents, search, path);
	if (!contents->origin.file)
		return false;
	for (size_t i = 0; i < loads->count; i++)
		generated_code_add(&code, process, loads->items[i].address, loads->items[i].time);

	struct trust trust = trust_jitdump(process, code, loads->times_are_tsc);

	search_judge_last(search, trust);
	contents->origin.mismatch = trust.mismatch;
	contents->origin.is_untimed =
		loads->count && !trust_jitdump_times(process, code, loads->times_are_tsc);
	return trust.status != IMAGE_DIFFERENT;
}

void load_jitdump(struct contents *contents, const struct image_spec *spec, struct search *search)
{
	search_add_recorded(search, spec->path, "");
	vector_for_each(path, &search->candidates) {
		if (open_jitdump(contents, search, *path))
			break;
		contents_deinit(contents);
		*contents = (struct contents){ 0 };
	}
	if (!contents->origin.is_untimed || contents->origin.mismatch)
		return;
	search->failed |= !doubt_overlapping_loads(contents);
	if (contents->uncertain.count)
		contents->origin.mismatch = MISMATCH_REUSED;
}
