#include "decoder/samples/unwind/unwind.h"

#include "decoder/samples/stack/roots.h"

/* Beyond one for each word of the stack's copy, which only rules that lead in circles exceed. */
enum { EMPTY_FRAMES = 8 };

struct unwind_architecture {
	unsigned word_size;
	uint64_t code_mask;		      /* takes a pointer's signature off a return address */
	uint8_t stack_pointer, frame_pointer; /* DWARF's numbers */
	uint8_t perf_ip;
	uint8_t count;
	uint8_t perf_numbers[UNWIND_REGISTERS]; /* of each register that DWARF numbers */
};

static const struct unwind_architecture x86_64 = {
	.word_size = 8,
	.code_mask = UINT64_MAX,
	.stack_pointer = 7,
	.frame_pointer = 6,
	.perf_ip = 8,
	.count = 17,
	.perf_numbers = { 0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8 },
};

static const struct unwind_architecture x86_32 = {
	.word_size = 4,
	.code_mask = UINT32_MAX,
	.stack_pointer = 4,
	.frame_pointer = 5,
	.perf_ip = 8,
	.count = 9,
	.perf_numbers = { 0, 2, 3, 1, 7, 6, 4, 5, 8 },
};

static const struct unwind_architecture arm64 = {
	.word_size = 8,
	.code_mask = BIT(48) - 1,
	.stack_pointer = 31,
	.frame_pointer = 29,
	.perf_ip = 32,
	.count = 33,
	.perf_numbers = { 0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16,
			  17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32 },
};

void unwinder_init(struct unwinder *unwinder, const char *arch)
{
	*unwinder = (struct unwinder){ 0 };
	if (!arch || strstr(arch, "86")) {
		unwinder->for_32_bits = &x86_32;
		unwinder->for_64_bits = &x86_64;
	} else if (!strcmp(arch, "aarch64") || !strcmp(arch, "arm64")) {
		unwinder->for_64_bits = &arm64;
	}
}

void unwinder_deinit(struct unwinder *unwinder)
{
	unwind_cache_deinit(&unwinder->cache);
}

struct walk {
	const struct unwind_architecture *arch;
	struct unwind_registers registers;
	struct stack_copy memory;
	/* The frame to add next. */
	uint64_t ip;
	enum frame_origin origin;
	bool is_return_address;
};

static bool walk_init(struct walk *walk, const struct unwind_architecture *arch,
		      const struct perf_sample *fields)
{
	const struct perf_regs *recorded = &fields->user_regs;

	*walk = (struct walk){ .arch = arch, .origin = FRAME_RECORDED };
	if (!arch)
		return false;
	for (unsigned number = 0; number < arch->count; number++)
		if (perf_regs_get(recorded, arch->perf_numbers[number],
				  &walk->registers.values[number]))
			walk->registers.known |= BIT(number);
	walk->memory.bytes = cursor_over(fields->user_stack, recorded->values.swapped);
	walk->memory.word_size = arch->word_size;
	return perf_regs_get(recorded, arch->perf_ip, &walk->ip) &&
	       unwind_register_get(&walk->registers, arch->stack_pointer, &walk->memory.start);
}

static bool step_by_rules(struct walk *walk, const struct unwind_rules *rules)
{
	uint64_t *stack_pointer = &walk->registers.values[walk->arch->stack_pointer];
	uint64_t before = *stack_pointer;
	/* A function that has made no call may have its return address in a register. */
	bool may_be_empty = !walk->is_return_address && !rules->is_signal_frame;

	if (!unwind_rules_apply(rules, walk->arch->stack_pointer, &walk->registers,
				&walk->memory) ||
	    !unwind_register_get(&walk->registers, rules->return_register, &walk->ip))
		return false;
	walk->origin = FRAME_UNWOUND;
	walk->is_return_address = !rules->is_signal_frame;
	/* A signal handler may run on a stack of its own, above or below the thread's. */
	return may_be_empty ||
	       (rules->is_signal_frame ? *stack_pointer != before : *stack_pointer > before);
}

/* A guess, for code without rules. If that code keeps no frame pointer, callers are skipped. */
static bool step_by_frame_pointer(struct walk *walk, struct resolver *resolver)
{
	const struct unwind_architecture *arch = walk->arch;
	struct stack_copy memory = walk->memory;
	uint64_t frame, callers_frame;

	if (!unwind_register_get(&walk->registers, arch->frame_pointer, &frame) ||
	    frame < walk->registers.values[arch->stack_pointer] ||
	    !stack_copy_read(&memory, frame, &callers_frame) ||
	    !stack_copy_read(&memory, frame + arch->word_size, &walk->ip))
		return false;
	walk->registers.known = 0;
	unwind_register_set(&walk->registers, arch->frame_pointer, callers_frame);
	unwind_register_set(&walk->registers, arch->stack_pointer, frame + 2ull * arch->word_size);
	walk->origin = FRAME_INFERRED;
	walk->is_return_address = true;
	return resolver_find_code(resolver, walk->ip & arch->code_mask);
}

/* False at the end of the stack, whether that is the true one or not. */
static bool step(struct unwinder *unwinder, struct stack_builder *stack, struct walk *walk,
		 const struct frame *frame)
{
	struct unwind_site place = { frame->place.image, frame_offset(frame) };
	const struct unwind_rules *rules =
		place.image ? unwind_cache_rules(&unwinder->cache, place) : NULL;

	if (rules && rules->is_outermost)
		return false;
	walk->memory.ran_out = false;
	if (rules ? step_by_rules(walk, rules) : step_by_frame_pointer(walk, stack->resolver)) {
		walk->ip &= walk->arch->code_mask;
		return walk->ip != 0;
	}
	if (walk->memory.ran_out)
		stack_cut_short(stack, STACK_CUT_COPY_SIZE);
	else if (!place.image || !is_start_of_thread(place.image, place.offset))
		stack_cut_short(stack, STACK_CUT_NO_UNWIND_RULES);
	return false;
}

void unwinder_add(struct unwinder *unwinder, struct stack_builder *stack,
		  const struct perf_sample *fields)
{
	uint64_t abi = fields->user_regs.abi;
	struct walk walk;

	if (abi == PERF_SAMPLE_REGS_ABI_NONE)
		return;
	if (!walk_init(&walk,
		       abi == PERF_SAMPLE_REGS_ABI_32 ? unwinder->for_32_bits
						      : unwinder->for_64_bits,
		       fields)) {
		stack_cut_short(stack, STACK_CUT_NO_UNWIND_RULES);
		return;
	}
	for (size_t left = fields->user_stack.size / walk.arch->word_size + EMPTY_FRAMES; left;
	     left--) {
		struct frame *frame = stack_add(stack, walk.origin, PERF_CPUMODE_USER, walk.ip);

		if (!frame)
			break;
		frame->is_return_address = walk.is_return_address;
		if (!step(unwinder, stack, &walk, frame))
			break;
		if (left == 1)
			stack_cut_short(stack, STACK_CUT_NO_UNWIND_RULES);
	}
	stack->failed |= unwinder->cache.failed;
}
