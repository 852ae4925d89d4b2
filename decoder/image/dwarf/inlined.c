/* The calls in a function are all worked out when the first is asked for. */
#include "arch/x86/insn.h"
#include "decoder/image/dwarf/dies.h"

/* Units can spell the folder of one header in different ways. */
int inlined_function_compare(const struct function *a, const struct function *b)
{
	const struct inlined_function *f = (const void *)a, *g = (const void *)b;

	return strcmp(a->linkage_name, b->linkage_name)
		       ?: strcmp(basename(f->file), basename(g->file)) ?: COMPARE(f->line, g->line);
}

struct source_frame function_declaration(const struct function *function)
{
	const struct inlined_function *inlined = (const void *)function;

	if (!function || function->kind == FUNCTION_UNKNOWN)
		return (struct source_frame){ 0 };
	if (function_is_inlined(function))
		return (struct source_frame){ .file = *inlined->file ? inlined->file : NULL,
					      .line = inlined->line };

	struct source_location entry = image_source_at(function->image, function->entry);
	struct source_frame real =
		entry.count ? entry.frames[entry.count - 1] : (struct source_frame){ 0 };

	return (struct source_frame){ .file = real.file, .line = real.function_line ?: real.line };
}

static const struct function *function_of(struct image *image, const struct source_copy *copy)
{
	struct inlined_function like = {
		{ .image = image, .kind = FUNCTION_INLINED, .linkage_name = copy->linkage_name },
		copy->file ?: "",
		copy->line
	};
	struct debug_info *info = image->debug_info;
	const struct function **known = inlined_functions_find(&info->inlined, &like.function);
	const struct function *added = known ? NULL : arena_copy(&info->arena, &like, sizeof(like));

	if (added && (known = inlined_functions_insert(&info->inlined, added)))
		*known = added;
	return known ? *known : NULL;
}

static size_t stretch_after(const struct call_stretches *stretches, uint64_t offset)
{
	return PARTITION_POINT(i, stretches->count, stretches->items[i].start <= offset);
}

static int by_start(const void *a, const void *b)
{
	return COMPARE(((const struct call_stretch *)a)->start,
		       ((const struct call_stretch *)b)->start);
}

/* Cuts the code at both ends of each range. Of equal starts, the last is the one that counts. */
static bool cut(struct call_stretches *stretches, const struct source_copies *copies)
{
	vector_for_each(copy, copies)
		if (copy->number &&
		    (!vector_push(stretches, (struct call_stretch){ copy->start }) ||
		     !vector_push(stretches, (struct call_stretch){ copy->end })))
			return false;
	vector_sort(stretches, by_start);

	size_t kept = 0;

	vector_for_each(stretch, stretches)
		if (!kept || stretches->items[kept - 1].start != stretch->start)
			stretches->items[kept++] = *stretch;
	stretches->count = kept;
	return true;
}

static bool has_branches(struct image *image, uint64_t start, uint64_t end)
{
	enum x86_mode mode = image_address_bits(image) == 32 ? X86_MODE_32 : X86_MODE_64;
	struct bytes code = image_code_at(image, start);
	struct x86_insn insn;

	for (size_t at = 0;
	     at < MIN(end - start, code.size) &&
	     x86_insn_decode(code.data + at, code.size - at, mode, &insn) == X86_DECODED;
	     at += insn.length)
		if (insn.kind > X86_INSN_JUMP)
			return true;
	return false;
}

/* A compiler moves some instructions of a call far ahead of its entry, so those are the last. */
static void note_stretch(struct inlined_node *node, uint64_t start, uint64_t end, bool branches)
{
	uint32_t number = node->call.number;

	for (struct inlined_node *caller; node; node = caller) {
		uint64_t first = end > node->entry ? MAX(start, node->entry) : start;

		caller = (struct inlined_node *)node->call.caller;
		if (caller && !node->has_code) {
			*(caller->last_callee ? &caller->last_callee->next
					      : &caller->call.callees) = &node->call;
			caller->last_callee = &node->call;
		}
		if (!node->has_code || first - node->entry < node->call.first - node->entry)
			node->call.first = first;
		node->call.last = MAX(node->call.last, number);
		node->has_code = true;
		node->call.has_branches |= branches;
	}
}

/* A copy that has no name, or is only a part of its caller, is no call. */
static struct inlined_node *node_of(struct image *image, const struct source_copy *copy,
				    struct inlined_node *caller)
{
	const struct function *function =
		copy->linkage_name && !copy->is_own_part ? function_of(image, copy) : NULL;
	struct inlined_node node = { { function, caller ? &caller->call : NULL,
				       .site = { .file = copy->call_file, .line = copy->call_line },
				       .number = copy->number },
				     copy->entry };

	return function ? arena_copy(&image->debug_info->arena, &node, sizeof(node)) : caller;
}

static void list_stretches(struct image *image, const struct function_die *function,
			   struct call_stretches *stretches)
{
	struct source_copies *copies = &image->debug_info->copies;
	struct inlined_node *nodes[MAX_NESTING + 1] = { 0 }; /* the latest at each depth */
	uint32_t number = 0;

	copies->count = 0;
	function_add_copies(image, function, true, copies);
	if (!cut(stretches, copies))
		stretches->count = 0;
	vector_for_each(copy, copies) {
		if (!copy->number || !stretches->count)
			continue;
		if (copy->number != number)
			nodes[copy->depth] = node_of(image, copy, nodes[copy->depth - 1]);
		number = copy->number;
		for (size_t i = stretch_after(stretches, copy->start) - 1;
		     stretches->items[i].start < copy->end; i++)
			stretches->items[i].node = nodes[copy->depth];
	}
	vector_for_each(stretch, stretches)
		if (stretch->node)
			note_stretch(stretch->node, stretch->start, stretch[1].start,
				     has_branches(image, stretch->start, stretch[1].start));
}

struct call_request {
	uint64_t offset;
	const struct inlined_call *call;
};

static void find_call(struct image *image, void *context)
{
	struct call_request *request = context;
	struct function_stretches *all = &image->debug_info->stretches;
	struct function_die function;
	uint64_t address;

	image->debug_info->has_read_lines = true;
	if (!image_offset_to_address(image, request->offset, &address) ||
	    !function_die_at(image, address, &function))
		return;

	uintptr_t key = (uintptr_t)function.die.addr;
	struct call_stretches *stretches = function_stretches_find(all, key);

	if (!stretches && (stretches = function_stretches_insert(all, key)))
		list_stretches(image, &function, stretches);

	size_t after = stretches ? stretch_after(stretches, request->offset) : 0;

	if (after && stretches->items[after - 1].node)
		request->call = &stretches->items[after - 1].node->call;
}

const struct inlined_call *image_inlined_call_at(struct image *image, uint64_t offset)
{
	struct call_request request = { offset };

	return debug_info_use(image, find_call, &request) ? request.call : NULL;
}
