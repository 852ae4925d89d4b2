#include "decoder/stacks/forks.h"

/* A fork that fails, or whose child is not traced, is never taken. */
enum { MOST_OPEN_FORKS = 1024 };

void open_forks_deinit(struct open_forks *forks)
{
	vector_for_each(fork, forks)
		vector_deinit(&fork->stack.frames);
	vector_deinit(forks);
}

static struct inherited_stack take(struct open_forks *forks, struct open_fork *fork)
{
	struct inherited_stack stack = fork->stack;

	memmove(fork, fork + 1, (size_t)(vector_last(forks) - fork) * sizeof(*fork));
	forks->count--;
	return stack;
}

bool open_forks_add(struct open_forks *forks, int32_t parent, uint64_t time,
		    const struct call_stack *stack, struct code_site site)
{
	struct open_fork fork = {
		parent, time, END_OF_TIME, { .presumed = stack->presumed, .site = site }
	};

	if (forks->count == MOST_OPEN_FORKS)
		free(take(forks, forks->items).frames.items);
	if (call_frames_append(&fork.stack.frames, stack->frames.items, stack->frames.count) &&
	    vector_push(forks, fork))
		return true;
	vector_deinit(&fork.stack.frames);
	return false;
}

void open_forks_end(struct open_forks *forks, int32_t parent, uint64_t time)
{
	vector_for_each(fork, forks)
		if (fork->parent == parent && fork->returned == END_OF_TIME)
			fork->returned = time;
}

static bool are_alike(const struct call_frames *a, const struct call_frames *b)
{
	for (size_t i = 0; i < MIN(a->count, b->count); i++)
		if (a->items[i].return_address != b->items[i].return_address)
			return false;
	return a->count == b->count;
}

/*
 * The trace's times are only lower bounds, so a fork is ruled out once a time after its return has
 * come before the child's birth. Of the others, children mostly run in the order of their birth.
 */
struct inherited_stack open_forks_take(struct open_forks *forks, const struct task *child)
{
	struct open_fork *found = NULL;

	if (!child->forked || child->pid != child->tid)
		return (struct inherited_stack){ 0 };
	vector_for_each(fork, forks) {
		if (fork->parent != child->parent || fork->time > child->forked)
			continue;
		if (!found || fork->time > found->returned) {
			found = fork;
		} else if (!are_alike(&fork->stack.frames, &found->stack.frames)) {
			fork->stack.presumed = fork->stack.frames.count - 1;
			found->stack.presumed = found->stack.frames.count - 1;
		}
	}
	return found ? take(forks, found) : (struct inherited_stack){ 0 };
}
