#include "decoder/analysis/tail/frames.h"

#include "decoder/analysis/tail/repeats.h"

enum { LONGEST_RECURSION = 16, FEWEST_RECURSIONS = 3 };

static bool follows_syscall(const struct function *function, struct code_site site)
{
	uint8_t code[2];

	return function &&
	       image_read(function->image, site.offset - sizeof(code), code, sizeof(code)) ==
		       sizeof(code) &&
	       !memcmp(code, "\x0f\x05", sizeof(code));
}

struct end_frame end_frame_of(const struct thread_stop *stop, size_t index)
{
	const struct call_frame *frame = &stop->frames.items[index];
	const struct call_frame *callee = index + 1 < stop->frames.count ? frame + 1 : NULL;
	const struct function *function = frame->function;
	struct code_site site = callee ? callee->from : stop->site;
	struct end_frame result = {
		function,
		.is_hole = frame->link == LINK_HOLE,
		.is_inferred = frame->link != LINK_HOLE && (frame->guess || index < stop->presumed),
		.in_kernel = frame->in_kernel,
		.is_tail_call = function && frame->link == LINK_TAIL_CALL,
		.was_signalled = callee && callee->link == LINK_SIGNAL,
	};

	if (callee && callee->link != LINK_SIGNAL && callee->link != LINK_HOLE)
		result.is_return_address = callee->link != LINK_INTERRUPT;
	else if (callee || !stop->was_interrupted)
		result.is_return_address =
			(!callee && stop->follows_branch) || follows_syscall(function, site);
	if (!function) {
		result.has_place = !result.is_hole;
		result.is_return_address = false;
		result.place = (struct place){ site.address, site.address };
		return result;
	}

	uint64_t offset = site.offset - result.is_return_address;

	result.has_place = site.address && function->start <= offset && offset < function->end;
	result.is_return_address &= result.has_place;
	result.place = result.has_place
			       ? (struct place){ site.address, site.offset, function->image }
			       : (struct place){ 0, function->entry, function->image };
	return result;
}

static bool is_same_frame(const void *left, const void *right)
{
	const struct end_frame *a = left, *b = right;

	return a->function == b->function && a->place.offset == b->place.offset &&
	       a->is_inferred == b->is_inferred && a->was_signalled == b->was_signalled;
}

static void fold(struct thread_end *end)
{
	struct end_frame *frames = end->frames.items;
	size_t count = end->frames.count, kept = 0;

	for (size_t at = 0; at < count;) {
		struct repeat repeat =
			find_repeat(frames + at, count - at, sizeof(*frames), is_same_frame,
				    LONGEST_RECURSION, FEWEST_RECURSIONS);
		size_t length = MAX(repeat.length, 1);

		memmove(frames + kept, frames + at, length * sizeof(*frames));
		frames[kept].repeat = repeat;
		kept += length;
		at += length * MAX(repeat.times, 1);
	}
	end->frames.count = kept;
}

bool thread_end_add_frames(struct thread_end *end, const struct thread_stop *stop, bool shows_root)
{
	const struct call_frame *frames = stop->frames.items;

	for (size_t i = stop->frames.count; i-- > !shows_root;) {
		/* The part of a function stands for the whole. */
		if (i + 1 < stop->frames.count && frames[i + 1].link == LINK_COLD_PART)
			continue;
		if (!vector_push(&end->frames, end_frame_of(stop, i)))
			return false;
		end->depth += frames[i].link != LINK_HOLE;
	}
	fold(end);
	return true;
}
