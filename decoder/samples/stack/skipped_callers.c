#include "decoder/samples/stack/skipped_callers.h"

#include <stdio.h>

#include "decoder/image/symbols/role.h"
#include "decoder/samples/stack/call_check.h"

enum { PROLOGUE_SIZE = 128 };

static const struct function *function_of(const struct frame *frame)
{
	return known_function_at((struct place){ 0, frame_offset(frame), frame->place.image });
}

static bool is_direct_branch(const struct x86_insn *insn)
{
	return insn->kind == X86_INSN_CALL || insn->kind == X86_INSN_JUMP ||
	       insn->kind == X86_INSN_CONDITIONAL;
}

/* Of a direct branch that ends at `end`. NULL if no function is known there. */
static const struct function *target_of(struct place end, const struct x86_insn *insn)
{
	end.offset += (uint64_t)insn->displacement;
	return known_function_at(end);
}

/* Moves `end`, which begins at the function's start, over the next instruction. */
static bool next_insn(const struct function *function, struct place *end, struct x86_insn *insn)
{
	if (end->offset >= function->end || !insn_at(*end, insn))
		return false;
	end->offset += insn->length;
	return true;
}

static struct place start_of(const struct function *function)
{
	return (struct place){ 0, function->start, function->image };
}

static bool makes_calls(const struct function *function)
{
	struct x86_insn insn;

	for (struct place end = start_of(function); next_insn(function, &end, &insn);)
		if (insn.kind == X86_INSN_CALL || insn.kind == X86_INSN_CALL_INDIRECT ||
		    (is_direct_branch(&insn) && target_of(end, &insn) != function))
			return true;
	return false;
}

/*
 * The function of the stub's name in `image`, or the stub itself if it leads elsewhere. NULL for an
 * IFUNC, which leads to a function of any name, and whose resolver calls nothing.
 */
static const struct function *look_up_stub(const struct function *stub, struct image *image)
{
	char name[1024];
	const char *linkage_name = function_linkage_name(stub);

	snprintf(name, sizeof(name), "%.*s", (int)strcspn(linkage_name, "@"), linkage_name);

	const struct function *named = image_find_function(image, name);

	if (!named)
		return name[0] == '*' || strlen(name) + 1 == sizeof(name) ? NULL : stub;
	return makes_calls(named) ? named : NULL;
}

/* Where a branch to `target` arrives, as far as `running` is concerned. NULL for anywhere. */
static const struct function *destination(struct caller_finder *finder,
					  const struct function *target,
					  const struct function *running)
{
	if (!target || target == running || !role_is_stub(function_role(target)))
		return target;
	if (target->kind != FUNCTION_PLT)
		return NULL;
	if (is_stub_of(target, running))
		return running;

	struct pointer_pair key = { target, running->image };
	const struct function **known = stub_map_find(&finder->stubs, key);

	if (!known && (known = stub_map_insert(&finder->stubs, key)))
		*known = look_up_stub(target, running->image);
	finder->failed |= !known;
	return known ? *known : NULL;
}

static bool is_same(const struct function *function, const struct function *running)
{
	return function == running || function_is_part_of(running, function);
}

static struct routes find_routes(struct caller_finder *finder, const struct function *from,
				 const struct function *running)
{
	struct routes routes = { 0 };
	struct x86_insn insn;

	for (struct place end = start_of(from); next_insn(from, &end, &insn);) {
		routes.has_indirect |=
			insn.kind == X86_INSN_CALL_INDIRECT || insn.kind == X86_INSN_JUMP_INDIRECT;
		if (!is_direct_branch(&insn))
			continue;

		const struct function *to = target_of(end, &insn);
		struct direct_branches *branches =
			insn.kind == X86_INSN_CALL ? &routes.calls : &routes.jumps;

		if (to == from)
			continue;
		to = destination(finder, to, running);
		routes.has_indirect |= !to;
		if (to && is_same(to, running))
			*branches = (struct direct_branches){ branches->count + 1, end.offset };
	}
	return routes;
}

static struct routes routes_of(struct caller_finder *finder, const struct function *from,
			       const struct function *running)
{
	struct pointer_pair key = { from, running };
	struct routes *known = route_map_find(&finder->routes, key);

	if (!known && (known = route_map_insert(&finder->routes, key)))
		*known = find_routes(finder, from, running);
	finder->failed |= !known;
	return known ? *known : (struct routes){ 0 };
}

/* True too if its code is missing. The patterns move or add to the stack pointer into %rbp. */
static bool may_set_frame_pointer(const struct function *function)
{
	static const char *const patterns[] = { "\x89\xe5", "\x8b\xec", "\x8d\x6c\x24",
						"\x8d\xac\x24" };
	struct bytes code = image_code_at(function->image, function->start);
	size_t size = MIN(MIN(code.size, function->end - function->start), PROLOGUE_SIZE);

	for (size_t i = 0; size && i < ARRAY_SIZE(patterns); i++)
		if (memmem(code.data, size, patterns[i], strlen(patterns[i])))
			return true;
	return !size || function_part_suffix(function);
}

/* Whether the frame pointer is known not to point to this frame. */
static bool lacks_frame(struct unwind_cache *cache, const struct frame *frame,
			const struct function *function)
{
	const struct unwind_rules *rules = unwind_cache_rules(
		cache, (struct unwind_site){ function->image, frame_offset(frame) });
	bool is_32_bits = image_address_bits(function->image) == 32;
	unsigned stack_pointer = is_32_bits ? 4 : 7, frame_pointer = is_32_bits ? 5 : 6;

	if (function->kind == FUNCTION_PLT || frame_offset(frame) == function->entry ||
	    (rules && rules->is_signal_frame))
		return true;
	if (!rules)
		return !may_set_frame_pointer(function);
	if (rules->cfa.expression.count || rules->cfa.base != stack_pointer)
		return false;
	for (size_t i = 0; i < rules->count; i++)
		if (rules->saved[i].target == frame_pointer)
			return true;
	/* Go and OCaml keep a frame pointer that their rules do not mention. */
	return rules->cfa.offset == (is_32_bits ? 4 : 8) || !may_set_frame_pointer(function);
}

/* The call before a return address. Its kind is X86_INSN_PLAIN if there is none. */
static struct x86_insn call_before(struct place end)
{
	static const uint8_t lengths[] = { 5, 2, 3, 6, 7, 4 }; /* that of a direct call first */
	struct x86_insn insn;

	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++)
		if (insn_at((struct place){ 0, end.offset - lengths[i], end.image }, &insn) &&
		    insn.length == lengths[i] &&
		    (insn.kind == X86_INSN_CALL || insn.kind == X86_INSN_CALL_INDIRECT))
			return insn;
	return (struct x86_insn){ .kind = X86_INSN_PLAIN };
}

static struct skipped find_skipped(struct caller_finder *finder, struct unwind_cache *rules,
				   const struct frame *callee, enum caller_evidence evidence)
{
	struct place end = callee[1].place;
	struct x86_insn call = call_before(end);

	/* What no call precedes, such as the return from a signal handler, claims to be no caller.
	 */
	if (call.kind == X86_INSN_PLAIN && image_code_at(end.image, end.offset).size)
		return (struct skipped){ 0 };

	const struct function *running = function_of(callee);

	if (!running)
		return (struct skipped){ 0 };

	const struct function *called =
		call.kind == X86_INSN_CALL ? destination(finder, target_of(end, &call), running)
					   : NULL;

	if (called && is_same(called, running))
		return (struct skipped){ 0 };

	bool lacks_caller = evidence == BY_LATER_FRAME ||
			    (evidence == BY_FRAME_POINTER && lacks_frame(rules, callee, running));

	if (!called)
		return (struct skipped){ .has_unknown = lacks_caller };

	struct routes routes = routes_of(finder, called, running);
	bool jumped = routes.jumps.count && !(lacks_caller && routes.calls.count);
	struct direct_branches branches = jumped ? routes.jumps : routes.calls;

	return (struct skipped){
		.function = called,
		.offset = branches.count == 1 ? branches.last_end : called->entry,
		.is_behind_branch = branches.count == 1,
		.made_tail_call = jumped,
		.has_unknown = !branches.count && !routes.has_indirect,
	};
}

static const struct skipped *skipped_after(struct caller_finder *finder, struct unwind_cache *rules,
					   const struct frame *frame, enum caller_evidence evidence)
{
	struct unwind_site callee = { frame[0].place.image, frame_offset(&frame[0]) };
	struct unwind_site caller = { frame[1].place.image, frame[1].place.offset };
	struct recent_pair *recent =
		&finder->recent[hash_combine(callee.offset, caller.offset) % RECENT_FRAME_PAIRS];

	if (!unwind_site_equal(recent->callee, callee) ||
	    !unwind_site_equal(recent->caller, caller) || recent->evidence != evidence)
		*recent = (struct recent_pair){ callee, caller, (uint8_t)evidence,
						find_skipped(finder, rules, frame, evidence) };
	return &recent->skipped;
}

static bool insert(struct stack_builder *stack, size_t index, struct frame frame)
{
	if (!vector_push(&stack->frames, frame))
		return false;

	struct frame *at = &stack->frames.items[index];

	memmove(at + 1, at, (stack->frames.count - 1 - index) * sizeof(*at));
	*at = frame;
	return true;
}

/* The function lies in the image of one of the two frames, which tells its address. */
static struct frame frame_of(const struct skipped *skipped, const struct frame *callee)
{
	struct image *image = skipped->function->image;
	struct place near = callee[callee[1].place.image == image].place;

	return (struct frame){
		.place = { near.address + skipped->offset - near.offset, skipped->offset, image },
		.origin = FRAME_INFERRED,
		.cpumode = PERF_CPUMODE_USER,
		.is_return_address = skipped->is_behind_branch,
		.made_tail_call = skipped->made_tail_call,
	};
}

/*
 * A precise address precedes the interrupt, at which the stack is taken. Puts it in front, and
 * returns whether the thread has left its function since.
 */
static bool begin_at(struct stack_builder *stack, struct place ip)
{
	struct frame *frames = stack->frames.items;

	if (frames[0].place.address == ip.address)
		return false;

	const struct function *function = known_function_at(ip);
	bool has_left = function != function_of(&frames[0]);

	if (has_left && function && function == function_of(&frames[1])) {
		memmove(frames, frames + 1, --stack->frames.count * sizeof(*frames));
		has_left = false;
	}
	frames[0] = (struct frame){ ip, FRAME_RECORDED, PERF_CPUMODE_USER };
	return has_left;
}

void caller_finder_complete(struct caller_finder *finder, struct unwind_cache *rules,
			    struct stack_builder *stack, const struct sample *sample,
			    enum caller_evidence evidence)
{
	const struct frame unknown = { .origin = FRAME_INFERRED, .cpumode = PERF_CPUMODE_USER };
	bool has_left = stack->frames.count > 1 && sample->has_ip &&
			(sample->event->attr.precise_ip || sample->details->ibs) &&
			sample->cpumode == PERF_CPUMODE_USER &&
			stack->frames.items[0].cpumode == PERF_CPUMODE_USER &&
			begin_at(stack, sample->ip);

	for (size_t i = 0; i + 1 < stack->frames.count && !finder->failed; i++) {
		const struct frame *callee = &stack->frames.items[i], *caller = callee + 1;

		if (callee->cpumode != PERF_CPUMODE_USER || !caller->is_return_address ||
		    !caller->place.image || caller->origin == FRAME_INFERRED)
			continue;

		const struct skipped *skipped = skipped_after(
			finder, rules, callee, has_left && !i ? BY_LATER_FRAME : evidence);
		struct frame named = skipped->function ? frame_of(skipped, callee) : unknown;

		finder->failed |= (skipped->has_unknown && !insert(stack, ++i, unknown)) ||
				  (skipped->function && !insert(stack, ++i, named));
	}
	if (stack->frames.count > stack->limit) {
		stack->frames.count = stack->limit;
		stack->cut = STACK_CUT_BY_OPTION;
	}
	stack->failed |= finder->failed || rules->failed;
}

void caller_finder_deinit(struct caller_finder *finder)
{
	route_map_deinit(&finder->routes);
	stub_map_deinit(&finder->stubs);
}
