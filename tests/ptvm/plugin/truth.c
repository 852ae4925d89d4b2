#include "tests/ptvm/plugin/truth.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/syscall.h>

#include "base/cleanup.h"
#include "tests/ptgen/support/fatal.h"
#include "tests/ptvm/plugin/guest.h"

enum { STACK_PERIOD = 251 };

struct truth {
	FILE *instructions, *stacks;
	uint64_t counts[MAX_CPUS];
	VECTOR(struct task *) tasks;
	VECTOR(struct stack) forks; /* as the parents entered the kernel */
};

static FILE *create_file(const char *folder, const char *label, const char *kind)
{
	AUTO_FREE char *path = format_string("%s/%s.%s.zst", folder, label, kind);

	if (strchr(path, '\''))
		fatal("%s: a path may have no quote", path);

	AUTO_FREE char *command = format_string("zstd -qf3 -o '%s'", path);

	return ALLOCATED(popen(command, "w"));
}

struct truth *truth_create(const char *folder, const char *label)
{
	struct truth *truth = NEW(struct truth);

	truth->instructions = create_file(folder, label, "truth");
	truth->stacks = create_file(folder, label, "stacks");
	return truth;
}

void truth_destroy(struct truth *truth)
{
	if (pclose(truth->instructions) || pclose(truth->stacks))
		fatal("cannot write the truth");
	vector_for_each(task, &truth->tasks) {
		vector_deinit(&(*task)->stack.frames);
		free(*task);
	}
	vector_deinit(&truth->tasks);
	vector_for_each(fork, &truth->forks)
		vector_deinit(&fork->frames);
	vector_deinit(&truth->forks);
	free(truth);
}

struct task *truth_task(struct truth *truth, uint64_t address, int tid)
{
	vector_for_each(known, &truth->tasks)
		if ((*known)->address == address && (*known)->tid == tid)
			return *known;

	struct task *task = NEW(struct task);

	*task = (struct task){ address, tid };
	ALLOCATED(vector_push(&truth->tasks, task));
	return task;
}

void truth_system_call(struct truth *truth, const struct task *task, uint64_t number)
{
	if (number == SYS_fork || number == SYS_vfork || number == SYS_clone ||
	    number == SYS_clone3)
		stack_copy(ALLOCATED(vector_append(&truth->forks)), &task->stack);
}

/* A child that was given no stack of its own comes out of the kernel as its parent went in. */
void truth_inherit(struct truth *truth, struct task *task, uint64_t to, uint64_t rsp)
{
	for (size_t i = truth->forks.count; i--;) {
		const struct stack *parent = &truth->forks.items[i];

		if (parent->user_rsp == rsp && vector_last(&parent->frames)->return_ip == to) {
			task->stack.frames.count = 0;
			stack_copy(&task->stack, parent);
			task->stack.user_page_table = guest_page_table();
			return;
		}
	}
}

void truth_add(struct truth *truth, unsigned cpu, const struct task *task, uint64_t ip)
{
	fprintf(truth->instructions, "%u %d %" PRIx64 "\n", cpu, task->tid, ip);
	if (++truth->counts[cpu] % STACK_PERIOD)
		return;
	fprintf(truth->stacks, "%u %d %" PRIx64, cpu, task->tid, ip);
	for (size_t i = task->stack.frames.count; i--;)
		fprintf(truth->stacks, " %" PRIx64, task->stack.frames.items[i].return_ip);
	putc('\n', truth->stacks);
}
