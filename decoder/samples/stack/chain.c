#include "decoder/samples/stack/chain.h"

#include "decoder/samples/stack/roots.h"

enum { DEFAULT_KERNEL_LIMIT = 127 };

static struct perf_words words_from(struct perf_words words, size_t first)
{
	words.data += first * sizeof(uint64_t);
	words.count -= first;
	return words;
}

struct chain_halves chain_split(struct perf_words chain)
{
	struct chain_halves halves = { .kernel = chain };

	for (size_t i = 0; i < chain.count; i++) {
		uint64_t word = perf_word(chain, i);

		if (word == PERF_CONTEXT_USER) {
			halves.has_user_marker = true;
			halves.user = words_from(chain, i + 1);
			if (!halves.user.count ||
			    perf_word(halves.user, 0) != PERF_CONTEXT_USER_DEFERRED) {
				halves.kernel.count = i;
				break;
			}
		} else if (word == PERF_CONTEXT_USER_DEFERRED) {
			halves.is_deferred = true;
			halves.cookie = i + 1 < chain.count ? perf_word(chain, i + 1) : 0;
			halves.kernel.count = i;
			halves.user.count = 0;
			break;
		}
	}
	return halves;
}

static enum perf_cpumode cpumode_after(uint64_t marker)
{
	switch (marker) {
	case PERF_CONTEXT_HV:
		return PERF_CPUMODE_HYPERVISOR;
	case PERF_CONTEXT_KERNEL:
		return PERF_CPUMODE_KERNEL;
	case PERF_CONTEXT_USER:
		return PERF_CPUMODE_USER;
	case PERF_CONTEXT_GUEST:
	case PERF_CONTEXT_GUEST_KERNEL:
		return PERF_CPUMODE_GUEST_KERNEL;
	case PERF_CONTEXT_GUEST_USER:
		return PERF_CPUMODE_GUEST_USER;
	default:
		return PERF_CPUMODE_UNKNOWN;
	}
}

bool chain_add(struct stack_builder *stack, struct perf_words half)
{
	enum perf_cpumode cpumode = PERF_CPUMODE_USER;
	bool suits_perf = true, is_caller = false;

	for (size_t i = 0; i < half.count; i++) {
		uint64_t word = perf_word(half, i);

		if (unlikely(word >= PERF_CONTEXT_MAX)) {
			cpumode = cpumode_after(word);
			suits_perf &= cpumode != PERF_CPUMODE_UNKNOWN &&
				      cpumode < PERF_CPUMODE_GUEST_KERNEL;
			is_caller = false;
			continue;
		}

		struct frame *frame = stack_add(stack, FRAME_RECORDED, cpumode, word);

		if (!frame)
			break;
		frame->is_return_address = is_caller && word;
		is_caller = true;
	}
	return suits_perf;
}

/*
 * Code without frame pointers ends the walk at once or sends it astray. That does no harm once the
 * walk has come to the start of the thread, which the C library's own code is often built without.
 */
static bool lost_the_frame_pointer(const struct stack_builder *stack)
{
	const struct frame *frames = stack->frames.items;
	size_t first = 0, end, count = stack->frames.count;

	while (first < count && frames[first].cpumode != PERF_CPUMODE_USER)
		first++;
	for (end = first; end < count && frames[end].place.image;)
		end++;
	/* An unmapped leaf shows only that the maps were lost, as they are with --overwrite. */
	if (first == count || ((end == count || end == first) && count - first > 1))
		return false;
	for (size_t i = end; i > first && i + 2 > end; i--)
		if (is_start_of_thread(frames[i - 1].place.image, frame_offset(&frames[i - 1])))
			return false;
	return true;
}

void chain_judge(struct stack_builder *stack, const struct perf_attr *attr, bool has_added_leaf)
{
	size_t limit = attr->sample_max_stack ? attr->sample_max_stack : DEFAULT_KERNEL_LIMIT;

	if (stack->frames.count == limit + has_added_leaf)
		stack_cut_short(stack, STACK_CUT_BY_KERNEL_LIMIT);
	else if (!stack->cut && lost_the_frame_pointer(stack))
		stack_cut_short(stack, STACK_CUT_NO_FRAME_POINTER);
}
