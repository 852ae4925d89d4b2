#include "decoder/analysis/latency/recorder.h"

#include "decoder/image/dwarf/inlined.h"

/* With more, no stack is added, so that interrupts in ever new places cannot fill the memory. */
enum { MOST_SITES_FOR_STACKS = 1 << 19 };

/* What a thread has run itself: not its interrupts, and nothing while it was out of sight. */
struct work {
	uint64_t ns, instructions;
};

struct recorded_frame {
	const struct function *function;
	uint32_t step; /* its latest, or 0 */
	uint32_t cost; /* one more than the index of that which it counts for, or 0 */
	/* Only the outermost of recursive calls counts, so it overwrites what the others added. */
	struct work cost_before, done_before;
	bool is_interrupt;
	bool is_handler; /* of a signal, and not what that returns to */
	bool is_stub;	 /* it keeps its caller's step, which so makes the calls of the linker's
			    resolver */
};

struct recorded_call {
	uint32_t first_cost;
	uint32_t interrupt; /* the index of the frame that has interrupted it, or 0 */
	uint32_t last_cost; /* as in a frame: that of its latest step */
};

struct recorded_thread {
	VECTOR(struct site_cost) costs; /* call after call, the outermost first */
	VECTOR(struct recorded_call) calls;
	VECTOR(struct recorded_frame) frames; /* the first is that of the outermost call */
	struct cost_finder *finder;
	const struct function *handler; /* of a signal, if that has just returned */
	uint64_t now;
	struct work done;
	uint64_t stopped_at; /* `done.instructions` when it was last out of sight */
};

void recorder_deinit(struct recorder *recorder)
{
	vector_for_each(each, &recorder->threads) {
		vector_deinit(&(*each)->costs);
		vector_deinit(&(*each)->calls);
		vector_deinit(&(*each)->frames);
		free(*each);
	}
	vector_deinit(&recorder->threads);
	for (size_t i = 0; i < COST_FINDERS; i++)
		vector_deinit(&recorder->finders[i].by_site);
	sites_deinit(&recorder->sites);
}

struct recorded_thread *recorder_add_thread(struct recorder *recorder)
{
	struct recorded_thread *thread = calloc(1, sizeof(*thread));

	if (!thread || !vector_push(&recorder->threads, thread)) {
		free(thread);
		return NULL;
	}
	thread->finder = &recorder->finders[recorder->threads.count % COST_FINDERS];
	return thread;
}

static NO_INLINE void take_over_finder(struct recorded_thread *thread)
{
	struct cost_finder *finder = thread->finder;

	if (finder->owner)
		vector_for_each(cost, &finder->owner->costs)
			finder->by_site.items[cost->site] = 0;
	for (uint32_t i = 0; i < thread->costs.count; i++)
		finder->by_site.items[thread->costs.items[i].site] = i + 1;
	finder->owner = thread;
}

static void own_finder(struct recorded_thread *thread)
{
	if (unlikely(thread->finder->owner != thread))
		take_over_finder(thread);
}

/* One more than the index of the innermost call's cost for a site, or 0 if memory ran out. */
static ALWAYS_INLINE uint32_t cost_for(struct recorder *recorder, struct recorded_thread *thread,
				       uint32_t site)
{
	if (unlikely(!site || !vector_extend_to(&thread->finder->by_site, (size_t)site + 1) ||
		     !vector_reserve(&thread->costs, 1))) {
		recorder->failed = true;
		return 0;
	}

	uint32_t *found = &thread->finder->by_site.items[site];

	if (*found <= vector_last(&thread->calls)->first_cost) {
		thread->costs.items[thread->costs.count++] = (struct site_cost){ site, *found };
		*found = (uint32_t)thread->costs.count;
	}
	return *found;
}

/* The time up to `time` goes to a cost, unless that is 0. */
static void pass_time(struct recorded_thread *thread, uint32_t cost, uint64_t time)
{
	if (time <= thread->now)
		return;
	if (cost)
		thread->costs.items[cost - 1].ns += time - thread->now;
	thread->done.ns += time - thread->now;
	thread->now = time;
}

static void pass_time_in_place(struct recorded_thread *thread, uint64_t time)
{
	const struct recorded_call *call = vector_last(&thread->calls);

	pass_time(thread, call->interrupt ? 0 : call->last_cost, time);
}

/* Counts the steps for as long as there is room and their sites are known, and says how many. */
static ALWAYS_INLINE size_t count_steps(const struct sites *sites, struct recorded_thread *thread,
					const uint32_t *steps, size_t count)
{
	const struct step_sites *known = sites->steps.items;
	uint32_t *by_site = thread->finder->by_site.items;
	struct site_cost *costs = thread->costs.items;
	uint32_t first = vector_last(&thread->calls)->first_cost;
	uint32_t end = (uint32_t)thread->costs.count;
	size_t known_count = sites->steps.count, i;
	uint64_t instructions = 0;

	count = MIN(count, thread->costs.capacity - end);
	for (i = 0; i < count && steps[i] < known_count && known[steps[i]].branch; i++) {
		struct step_sites step = known[steps[i]];
		uint32_t found = by_site[step.branch];

		instructions += step.instructions;
		if (found > first) {
			costs[found - 1].count++;
			costs[found - 1].instructions += step.instructions;
		} else {
			costs[end++] =
				(struct site_cost){ step.branch, found, 1, 0, step.instructions };
			by_site[step.branch] = end;
		}
	}
	thread->costs.count = end;
	thread->done.instructions += instructions;
	return i;
}

/* The same for all the steps, unless memory runs out. */
static NO_INLINE bool count_new_steps(struct recorder *recorder, struct recorded_thread *thread,
				      const uint32_t *steps, size_t count)
{
	struct sites *sites = &recorder->sites;

	for (size_t i = 0; i < count && !recorder->failed; i++)
		recorder->failed =
			!sites_know_step(sites, steps[i]) && !sites_add_step(sites, steps[i]);
	recorder->failed |= !vector_extend_to(&thread->finder->by_site, sites_end(sites)) ||
			    !vector_reserve(&thread->costs, count);
	return !recorder->failed && count_steps(sites, thread, steps, count);
}

static uint32_t cost_of_step(const struct sites *sites, const struct recorded_thread *thread,
			     uint32_t step)
{
	return thread->finder->by_site.items[sites->steps.items[step].branch];
}

void recorder_run(struct recorder *recorder, struct recorded_thread *thread, uint64_t time,
		  const uint32_t *steps, size_t count)
{
	struct recorded_call *call = vector_last(&thread->calls);
	const struct sites *sites = &recorder->sites;
	size_t done = 0;

	own_finder(thread);
	if (likely(!vector_last(&thread->frames)->is_stub))
		vector_last(&thread->frames)->step = steps[count - 1];
	if (unlikely(call->interrupt)) {
		for (; done < count; done++)
			thread->done.instructions +=
				sites->graph->blocks[step_block(steps[done])].insn_count;
		pass_time(thread, 0, time);
		return;
	}
	if (likely(thread->finder->by_site.count >= sites_end(sites)))
		done = count_steps(sites, thread, steps, count);
	if (unlikely(done < count) &&
	    !count_new_steps(recorder, thread, steps + done, count - done))
		return;
	/* A timing packet stands before the code that its interval went to. */
	if (time > thread->now)
		pass_time(thread, cost_of_step(sites, thread, steps[0]), time);
	call->last_cost = cost_of_step(sites, thread, steps[count - 1]);
}

/* The last instruction that a frame has run; or, if it was interrupted, the next. */
static struct site place_of(const struct sites *sites, const struct recorded_frame *frame,
			    bool was_interrupted)
{
	if (!frame->step)
		return (struct site){ frame->function,
				      .offset = frame->function ? frame->function->start : 0 };

	const struct block *block = &sites->graph->blocks[step_block(frame->step)];
	const struct block_info *info = &sites->graph->infos[step_block(frame->step)];
	bool has_jumped = step_taken(frame->step) && block->exit != EXIT_FALL &&
			  block->exit != EXIT_FAR && !block_is_call(block);
	bool knows_next = was_interrupted && (!has_jumped || block_stays_in_function(block, 1));

	return (struct site){ info->function,
			      .offset = knows_next ? block_next_offset(info, has_jumped)
						   : block_last_offset(info) };
}

/* The site at which the thread is while it has the first `depth` of its frames. */
static NO_INLINE uint32_t site_on_stack(struct recorder *recorder,
					const struct recorded_thread *thread, size_t depth,
					enum site_kind kind, const struct function *handler)
{
	struct sites *sites = &recorder->sites;
	struct site site =
		place_of(sites, &thread->frames.items[depth - 1], kind >= SITE_INTERRUPT);

	for (size_t i = 0; i + 1 < depth && sites_end(sites) < MOST_SITES_FOR_STACKS; i++) {
		struct site link = place_of(sites, &thread->frames.items[i], false);

		if (thread->frames.items[i + 1].is_stub)
			continue;
		link.kind = SITE_CALLER;
		link.caller = site.caller;
		if (!(site.caller = sites_add(sites, link)))
			return NO_SITE;
	}
	site.kind = kind;
	site.callee = handler;
	return sites_add(sites, site);
}

static void enter(struct recorder *recorder, struct recorded_thread *thread,
		  const struct call_event *event)
{
	struct recorded_call *call = vector_last(&thread->calls);
	const struct function *function = event->frame.function;
	uint32_t step = vector_last(&thread->frames)->step, cost = 0;
	bool interrupts = !call->interrupt &&
			  (event->frame.link == LINK_INTERRUPT || event->frame.link == LINK_SIGNAL);
	bool is_signal = interrupts && event->frame.link == LINK_SIGNAL;
	/* What a handler returns to is a part of the same signal. */
	const struct function *handler = is_signal ? thread->handler : NULL;
	struct sites *sites = &recorder->sites;

	thread->handler = NULL;
	if (!vector_reserve(&thread->frames, 1)) {
		recorder->failed = true;
		return;
	}
	if (interrupts) {
		call->interrupt = (uint32_t)thread->frames.count;
		cost = cost_for(recorder, thread,
				site_on_stack(recorder, thread, call->interrupt, SITE_INTERRUPT,
					      handler ?: function));
	} else if (!call->interrupt && step && function && !event->frame.is_stub &&
		   event->frame.entry <= ENTERED_OTHERWISE) {
		cost = cost_for(recorder, thread, sites_add_call(sites, step, function));
	}

	struct recorded_frame *frame = &thread->frames.items[thread->frames.count++];

	*frame = (struct recorded_frame){ function,
					  event->frame.is_stub ? step : 0,
					  cost,
					  .done_before = thread->done,
					  .is_interrupt = interrupts,
					  .is_handler = is_signal && !handler,
					  .is_stub = event->frame.is_stub };
	if (cost) {
		struct site_cost *sum = &thread->costs.items[cost - 1];

		frame->cost_before = (struct work){ sum->ns, sum->instructions };
		sum->count += !handler;
	}
}

static void leave(struct recorder *recorder, struct recorded_thread *thread, enum frame_exit exit)
{
	const struct recorded_frame *frame = &thread->frames.items[--thread->frames.count];

	if (frame->cost) {
		struct site_cost *sum = &thread->costs.items[frame->cost - 1];

		if (unlikely(sum->instructions != frame->cost_before.instructions))
			sites_facts(&recorder->sites, sum->site)->is_recursive = true;
		sum->ns = frame->cost_before.ns + thread->done.ns - frame->done_before.ns;
		sum->instructions = frame->cost_before.instructions + thread->done.instructions -
				    frame->done_before.instructions;
	}
	if (frame->is_interrupt) {
		thread->handler =
			frame->is_handler && exit == LEFT_BY_RETURN ? frame->function : NULL;
		thread->done = frame->done_before;
		vector_last(&thread->calls)->interrupt = 0;
	}
}

static enum site_kind kind_of_absence(const struct sites *sites,
				      const struct recorded_thread *thread,
				      const struct call_event *event)
{
	uint32_t step = vector_last(&thread->frames)->step;
	bool is_off_cpu = event->kind == CALL_EVENT_OFF_CPU;

	if (event->was_interrupted || vector_last(&thread->calls)->interrupt)
		return is_off_cpu ? SITE_PREEMPTION : SITE_INTERRUPT;
	if (is_off_cpu)
		return SITE_WAIT;
	return step && sites->graph->blocks[step_block(step)].exit == EXIT_FAR ? SITE_SYSCALL
									       : SITE_UNTRACED;
}

static NO_INLINE void note_absence(struct recorder *recorder, struct recorded_thread *thread,
				   const struct call_event *event)
{
	uint32_t interrupt = vector_last(&thread->calls)->interrupt;

	/* The interrupt's own frame is going to count that. */
	if (interrupt && event->kind == CALL_EVENT_UNTRACED)
		return;

	uint32_t cost = cost_for(
		recorder, thread,
		site_on_stack(recorder, thread, interrupt ?: thread->frames.count,
			      kind_of_absence(&recorder->sites, thread, event),
			      interrupt ? thread->frames.items[interrupt].function : NULL));

	pass_time_in_place(thread, event->since);
	thread->now = MAX(thread->now, event->time);
	if (!cost)
		return;
	thread->costs.items[cost - 1].ns += event->time - event->since;
	/* A wait splits the untraced time around it. */
	thread->costs.items[cost - 1].count += event->kind == CALL_EVENT_OFF_CPU ||
					       thread->stopped_at != thread->done.instructions;
	if (event->kind == CALL_EVENT_UNTRACED)
		thread->stopped_at = thread->done.instructions;
}

void recorder_take(struct recorder *recorder, struct recorded_thread *thread,
		   const struct call_event *event)
{
	own_finder(thread);
	if (event->kind == CALL_EVENT_UNTRACED || event->kind == CALL_EVENT_OFF_CPU)
		note_absence(recorder, thread, event);
	if (event->kind > CALL_EVENT_LEAVE || function_is_inlined(event->frame.function))
		return;
	pass_time_in_place(thread, event->time);
	if (event->kind == CALL_EVENT_ENTER)
		enter(recorder, thread, event);
	else
		leave(recorder, thread, event->frame.exit);
}

void recorder_open(struct recorder *recorder, struct recorded_thread *thread,
		   const struct call_event *entry)
{
	if (thread->calls.count) {
		pass_time_in_place(thread, entry->time);
	} else {
		thread->now = entry->time;
		thread->frames.count = 0;
		recorder->failed |= !vector_push(&thread->frames,
						 (struct recorded_frame){ entry->frame.function });
	}
	recorder->failed |= !vector_push(&thread->calls,
					 (struct recorded_call){ (uint32_t)thread->costs.count });
}

struct site_costs recorder_costs(struct recorded_thread *thread, const struct call_event *exit)
{
	uint32_t first = vector_last(&thread->calls)->first_cost;
	size_t count = thread->costs.count - first;

	pass_time_in_place(thread, exit->time);
	return (struct site_costs){ count ? thread->costs.items + first : NULL, count };
}

void recorder_close(struct recorded_thread *thread)
{
	uint32_t *by_site = thread->finder->by_site.items;
	uint32_t end = thread->calls.items[--thread->calls.count].first_cost;
	const struct recorded_call *outer =
		thread->calls.count ? vector_last(&thread->calls) : NULL;
	bool is_inherited = outer && !outer->interrupt;
	struct site_cost *costs = thread->costs.items;

	own_finder(thread);
	for (size_t i = end; i < thread->costs.count; i++) {
		struct site_cost inner = costs[i];

		by_site[inner.site] = inner.outer;
		if (!is_inherited)
			continue;
		if (inner.outer <= outer->first_cost) {
			costs[end++] = inner;
			by_site[inner.site] = end;
			continue;
		}
		costs[inner.outer - 1].count += inner.count;
		costs[inner.outer - 1].ns += inner.ns;
		costs[inner.outer - 1].instructions += inner.instructions;
	}
	thread->costs.count = end;
}
