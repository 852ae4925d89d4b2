#include "decoder/analysis/code/listing.h"

#include <elf.h>

#include "base/cleanup.h"

void listing_deinit(struct listing *listing)
{
	vector_deinit(listing);
}

struct listed_insn *listing_find(const struct listing *listing, uint64_t offset)
{
	size_t at = FIRST_AT(listing, offset, offset);

	return at < listing->count && listing->items[at].offset == offset ? &listing->items[at]
									  : NULL;
}

struct bytes listed_insn_bytes(const struct listed_insn *listed, struct image *image,
			       uint8_t storage[X86_MAX_INSN_LENGTH])
{
	const struct code_region *region = listed->region;

	return (struct bytes){
		storage, region ? region->read(region, listed->offset, storage, listed->insn.length)
				: image_read(image, listed->offset, storage, listed->insn.length)
	};
}

bool listed_insn_target(const struct listed_insn *listed, uint64_t *target)
{
	uint8_t kind = listed->insn.kind;

	*target = listed_insn_end(listed) + (uint64_t)(int64_t)listed->insn.displacement;
	return kind == X86_INSN_JUMP || kind == X86_INSN_CALL || kind == X86_INSN_CONDITIONAL;
}

static int by_insn(const void *left, const void *right)
{
	const struct listed_insn *a = left, *b = right;
	uint8_t a_bytes[X86_MAX_INSN_LENGTH] = { 0 }, b_bytes[X86_MAX_INSN_LENGTH] = { 0 };

	if (a->offset != b->offset)
		return COMPARE(a->offset, b->offset);
	if (a->mode != b->mode)
		return COMPARE(a->mode, b->mode);
	if (a->insn.length != b->insn.length || a->region == b->region)
		return COMPARE(a->insn.length, b->insn.length);
	a->region->read(a->region, a->offset, a_bytes, a->insn.length);
	b->region->read(b->region, b->offset, b_bytes, b->insn.length);
	return memcmp(a_bytes, b_bytes, sizeof(a_bytes));
}

static bool add_block(struct listing *listing, const struct code_block *block)
{
	const struct block_info *info = block->info;
	struct listed_insn listed = { .offset = block->offset,
				      .count = block->count,
				      .region = info->region,
				      .mode = info->mode };

	if (!vector_reserve(listing, block->block->insn_count))
		return false;
	for (unsigned i = 0; i < block->block->insn_count; i++) {
		listed.insn.length = (uint8_t)block_insn_length(info, i);
		if (i + 1 == block->block->insn_count) {
			listed.insn.kind = block->block->last_kind;
			listed.insn.displacement = info->displacement;
			listed.taken = block->taken;
			listed.ticks = block->ticks;
		}
		listing->items[listing->count++] = listed;
		listed.offset += listed.insn.length;
	}
	return true;
}

/* Adds up the repeats among the instructions from index `first` on. */
static void merge_from(struct listing *listing, size_t first)
{
	struct listed_insn *items = listing->items;
	size_t kept = first;

	if (!items_are_sorted(items + first, listing->count - first, sizeof(*items), by_insn))
		qsort(items + first, listing->count - first, sizeof(*items), by_insn);
	for (size_t i = first + 1; i < listing->count; i++) {
		if (by_insn(&items[kept], &items[i]) == 0) {
			items[kept].count += items[i].count;
			items[kept].taken += items[i].taken;
			items[kept].ticks += items[i].ticks;
		} else {
			items[++kept] = items[i];
		}
	}
	listing->count = kept + 1;
}

static bool add_blocks(struct listing *listing, const struct image_profile *code,
		       const struct function *function)
{
	const struct code_block *blocks = code->blocks.items;
	size_t at = FIRST_AT(&code->blocks, offset, function->start);
	size_t end = FIRST_AT(&code->blocks, offset, function->end);

	/* Few blocks overlap at any one place, so each such cluster is merged by itself. */
	while (at < end) {
		size_t first_insn = listing->count, first_block = at;
		uint64_t reach = 0;

		do {
			if (!add_block(listing, &blocks[at]))
				return false;
			reach = MAX(reach, listed_insn_end(vector_last(listing)));
		} while (++at < end && blocks[at].offset < reach);
		if (at - first_block > 1)
			merge_from(listing, first_insn);
	}
	return true;
}

static void count_branches(struct listing *listing, const struct image_profile *code,
			   const struct function *function)
{
	const struct code_branches *branches = &code->branches;

	for (size_t i = FIRST_AT(branches, from, function->start);
	     i < branches->count && branches->items[i].from < function->end; i++) {
		const struct code_branch *branch = &branches->items[i];
		const struct listed_insn *from = listing_find(listing, branch->from);
		struct listed_insn *to = listing_find(listing, branch->to);

		if (from && to && branch->other == code->image && !listed_insn_is_call(from) &&
		    from->insn.kind != X86_INSN_RETURN)
			to->jumps_in += branch->count;
	}
}

bool listing_of_traced(struct listing *listing, const struct image_profile *code,
		       const struct function *function)
{
	listing->count = 0;
	if (!add_blocks(listing, code, function))
		return false;
	count_branches(listing, code, function);
	return true;
}

/* Reads on through the code that no trace has shown. */
struct sweep {
	struct listing *listing;
	struct image *image;
	uint64_t at;
	uint8_t mode;
	bool is_x86, fills_gaps;
};

/* What is no instruction, or would reach past `limit`, counts as one byte of data. */
static bool sweep_one(struct sweep *sweep, uint64_t limit)
{
	struct bytes code =
		sweep->is_x86 ? image_code_at(sweep->image, sweep->at) : (struct bytes){ 0 };
	struct listed_insn listed = { .offset = sweep->at, .mode = sweep->mode };

	if (code.size && x86_insn_decode(code.data, MIN(code.size, limit - sweep->at), sweep->mode,
					 &listed.insn) != X86_DECODED)
		listed.insn = (struct x86_insn){ .length = 1 };
	sweep->at += MAX(listed.insn.length, 1u);
	return vector_push(sweep->listing, listed);
}

static bool sweep_up_to(struct sweep *sweep, uint64_t limit)
{
	while (sweep->fills_gaps && sweep->at < limit &&
	       image_code_at(sweep->image, sweep->at).size)
		if (!sweep_one(sweep, limit))
			return false;
	return true;
}

/* Instructions are known to begin where samples fell, which keeps the sweep in step. */
static bool sweep_with_hits(struct sweep *sweep, const struct image_profile *code, uint64_t limit)
{
	for (size_t i = FIRST_AT(&code->hits, offset, sweep->at);
	     i < code->hits.count && code->hits.items[i].offset < limit; i++) {
		uint64_t offset = code->hits.items[i].offset;

		if (i && code->hits.items[i - 1].offset == offset)
			continue;
		if (!sweep_up_to(sweep, offset))
			return false;
		sweep->at = offset;
		if (!sweep_one(sweep, limit))
			return false;
	}
	return sweep_up_to(sweep, limit);
}

/* Counts the LBR's ranges by their differences. One that fits no instructions is of other code. */
static void count_ranges(struct listing *listing, const struct image_profile *code,
			 const struct function *function)
{
	const struct code_ranges *ranges = &code->ranges;

	for (size_t i = FIRST_AT(ranges, first, function->start);
	     i < ranges->count && ranges->items[i].first < function->end; i++) {
		const struct code_range *range = &ranges->items[i];
		struct listed_insn *first = listing_find(listing, range->first);
		struct listed_insn *last = listing_find(listing, range->last);

		if (!first || !last)
			continue;
		first->count += range->count;
		last->taken += range->count;
	}
	for (size_t i = 1; i < listing->count; i++)
		listing->items[i].count +=
			listing->items[i - 1].count - listing->items[i - 1].taken;
}

bool listing_of_whole(struct listing *listing, const struct image_profile *code,
		      const struct function *function)
{
	AUTO(listing_deinit) struct listing traced = { 0 };
	unsigned machine = image_machine(code->image);
	struct sweep sweep = {
		.listing = listing,
		.image = code->image,
		.at = function->start,
		.mode = machine == EM_386 ? X86_MODE_32 : X86_MODE_64,
		.is_x86 = machine == EM_X86_64 || machine == EM_386 || machine == EM_NONE,
	};

	sweep.fills_gaps = sweep.is_x86 && function->kind != FUNCTION_UNKNOWN;
	listing->count = 0;
	if (!add_blocks(&traced, code, function))
		return false;
	vector_for_each(listed, &traced) {
		sweep.mode = listed->mode;
		if (!sweep_with_hits(&sweep, code, listed->offset) ||
		    !vector_push(listing, *listed))
			return false;
		sweep.at = MAX(sweep.at, listed_insn_end(listed));
	}
	if (!sweep_with_hits(&sweep, code, function->end))
		return false;
	if (code->ranges.count)
		count_ranges(listing, code, function);
	count_branches(listing, code, function);
	return true;
}
