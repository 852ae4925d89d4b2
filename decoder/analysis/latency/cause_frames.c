#include "decoder/analysis/latency/cause_frames.h"

#include "decoder/image/dwarf/inlined.h"

static const struct inlined_call *inlined_at(struct cause_place place)
{
	return place.function && place.offset != NO_OFFSET
		       ? image_inlined_call_at(place.function->image, place.offset)
		       : NULL;
}

static size_t depth_of(const struct inlined_call *call)
{
	return call ? depth_of(call->caller) + 1 : 0;
}

static struct cause_frame frame_of(struct cause_place place, const struct inlined_call *call,
				   const struct source_frame *line, const struct own_sources *own)
{
	struct cause_frame frame = { call ? call->function : place.function, place };

	if (line && line->file && line->line) {
		frame.file = line->file;
		frame.line = line->line;
	}
	if (place.function)
		frame.is_own = line && line->file
				       ? source_is_own(own, place.function->image, line->file)
				       : image_may_be_own(place.function->image);
	return frame;
}

static struct cause_frame innermost_frame(struct cause_place place, const struct own_sources *own)
{
	if (!place.function)
		return frame_of(place, NULL, NULL, own);

	bool is_whole = place.offset == NO_OFFSET;
	struct source_location location = image_source_at(
		place.function->image, is_whole ? place.function->start : place.offset);
	const struct source_frame *line =
		location.count ? &location.frames[is_whole ? location.count - 1 : 0] : NULL;
	struct cause_frame frame = frame_of(place, inlined_at(place), line, own);

	if (is_whole) {
		frame.file = NULL;
		frame.line = 0;
	}
	return frame;
}

static bool add_frames(struct cause *cause, struct cause_place place, const struct own_sources *own)
{
	const struct inlined_call *call = inlined_at(place);
	size_t count = depth_of(call) + 1;

	if (!vector_reserve(&cause->frames, count))
		return false;
	cause->frames.count += count;

	struct cause_frame *frame = vector_last(&cause->frames);

	for (*frame = innermost_frame(place, own); call; call = call->caller)
		*--frame = frame_of(place, call->caller, &call->site, own);
	return true;
}

/* How many inlined calls hold both an instruction and another of its function. */
static size_t shared_depth(struct cause_place place, uint64_t other)
{
	const struct inlined_call *call = inlined_at(place);
	const struct inlined_call *inner =
		inlined_at((struct cause_place){ place.function, other });

	while (!inlined_call_holds(call, inner))
		call = call->caller;
	return depth_of(call);
}

/*
 * A path is named for the first function that it enters: one of the user's that was inlined, or
 * else a real one. `first` is the frame of the real function that it lies in.
 */
static void name_path(struct cause *cause, const struct call_finding *finding, size_t first,
		      size_t end)
{
	struct cause_place place = finding->stack[finding->subject];
	size_t last = first + shared_depth(place, finding->subject_start);

	cause->subject =
		first +
		(finding->branch.function ? shared_depth(place, finding->branch.offset) : 0);
	cause->enters_subject = true;
	for (size_t i = cause->subject + 1; i <= last; i++) {
		if (cause->frames.items[i].is_own) {
			cause->subject = i;
			return;
		}
	}
	cause->enters_subject = end < cause->frames.count;
	if (cause->enters_subject)
		cause->subject = end;
}

/* A loop's branch is often in a library's iterator, which tells the user little. */
static size_t innermost_own(const struct cause *cause, size_t first, size_t end)
{
	while (--end > first && !cause->frames.items[end].is_own)
		;
	return end;
}

static bool is_in_kernel(struct cause_place place)
{
	return place.function && image_is_kernel(place.function->image);
}

static bool is_in_scheduler(struct cause_place place)
{
	return is_in_kernel(place) && strstr(function_linkage_name(place.function), "schedule");
}

/* A wait is known by the function that made the system call, or else by that which went to sleep.
 */
static size_t subject_of(const struct call_finding *finding)
{
	bool (*is_beyond)(struct cause_place) =
		is_in_kernel(finding->stack[0]) ? is_in_scheduler : is_in_kernel;
	size_t subject = 0;

	if (finding->kind != CAUSE_WAIT)
		return finding->subject;
	while (subject < finding->subject && !is_beyond(finding->stack[subject + 1]))
		subject++;
	return subject;
}

/* The frames above an inlined function are not a part of its call. */
static void cut_above(struct cause *cause, const struct function *function)
{
	for (size_t i = cause->subject; function_is_inlined(function) && i; i--) {
		if (cause->frames.items[i].function != function)
			continue;
		cause->frames.count -= i;
		cause->subject -= i;
		cause->enters_subject &= cause->subject > 0;
		memmove(cause->frames.items, cause->frames.items + i,
			cause->frames.count * sizeof(*cause->frames.items));
		return;
	}
}

void cause_forget_line(struct cause *cause)
{
	struct cause_frame *subject = &cause->frames.items[cause->subject];

	*subject = (struct cause_frame){ subject->function,
					 { subject->place.function, NO_OFFSET },
					 .is_own = subject->is_own };
}

bool cause_set_frames(struct cause *cause, const struct call_finding *finding,
		      const struct cause_options *options)
{
	size_t subject = subject_of(finding), first = 0, end = 0;

	cause->frames.count = 0;
	for (size_t i = 0; i < finding->depth; i++) {
		first = i == subject ? cause->frames.count : first;
		if (!add_frames(cause, finding->stack[i], options->own))
			return false;
		end = i == subject ? cause->frames.count : end;
	}
	if (finding->kind == CAUSE_PATH)
		name_path(cause, finding, first, end);
	else
		cause->subject = innermost_own(cause, first, end);
	if (finding->branch.function) {
		size_t count = cause->frames.count;

		if (!add_frames(cause, finding->branch, options->own))
			return false;
		cause->branch =
			cause->frames.items[innermost_own(cause, count, cause->frames.count)];
		cause->frames.count = count;
	}
	if (end == cause->frames.count)
		cause->frames.count = MIN(end, cause->subject + 1);
	/* Where in a library's function its system call lies is of no interest. */
	if ((finding->kind == CAUSE_WAIT || finding->kind == CAUSE_SYSCALL) &&
	    !cause->frames.items[cause->subject].is_own)
		cause_forget_line(cause);
	cut_above(cause, options->function);
	return true;
}

const struct cause_frame *cause_own_caller(const struct cause *cause)
{
	if (!cause->frames.count)
		return NULL;

	/* A path that enters its subject is told by the line of that call. */
	size_t named = cause->subject - cause->enters_subject;

	for (size_t i = named; !cause->frames.items[named].is_own && i--;)
		if (cause->frames.items[i].is_own)
			return &cause->frames.items[i];
	return NULL;
}
