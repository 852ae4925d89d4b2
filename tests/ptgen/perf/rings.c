#include "tests/ptgen/perf/rings.h"

#include <stdio.h>
#include <sys/mman.h>

#include "tests/ptgen/perf/encode.h"
#include "tests/ptgen/support/clock.h"
#include "tests/ptgen/support/fatal.h"

enum { COMM_SIZE = 16, DISK_MAJOR = 8, DISK_MINOR = 1, FIRST_INODE = 100000 };

void rings_init(struct rings *rings, const struct record_mode *mode)
{
	*rings = (struct rings){ mode, allocate_zeroed(mode->buffers, sizeof(struct ring)) };
	for (unsigned i = 0; i < mode->buffers; i++)
		rings->items[i].wake_at = mode->chunk_kib << 10;
}

static void add_task_id(struct text *out, struct task_id task)
{
	add_u32(out, task.pid);
	add_u32(out, task.tid);
}

static void add_task_time_cpu(struct text *out, const struct record_mode *mode, struct origin at)
{
	add_task_id(out, at.task);
	if (!mode->per_thread) {
		add_u64(out, at.now ? perf_time_at(at.now) : 0);
		add_u64(out, at.cpu);
	}
}

void add_blank_sample_id(struct text *out, const struct record_mode *mode)
{
	add_task_time_cpu(out, mode, (struct origin){ 0 });
	add_u64(out, 0);
}

void add_comm(struct text *out, struct task_id task, const char *name)
{
	char comm[COMM_SIZE];

	snprintf(comm, sizeof(comm), "%s", name);
	add_task_id(out, task);
	add_padded(out, comm, 8);
}

static void publish(struct ring *ring, uint64_t now)
{
	ALLOCATED(vector_push(&ring->entries,
			      (struct ring_entry){ now, ring->records.length, ring->trace_end }));
}

static struct text *begin(struct rings *rings, struct origin at, uint32_t type, uint16_t misc)
{
	struct text *out = &rings->items[at.ring].records;

	record_begin(out, type, misc);
	return out;
}

static void commit(struct ring *ring, uint64_t now)
{
	record_end(&ring->records,
		   ring->entries.count ? vector_last(&ring->entries)->records_end : 0);
	publish(ring, now);
}

static void commit_with_sample_id(struct rings *rings, struct origin at, enum event event)
{
	struct ring *ring = &rings->items[at.ring];

	add_task_time_cpu(&ring->records, rings->mode, at);
	add_u64(&ring->records, event_id(rings->mode, event, at.ring));
	commit(ring, at.now);
}

static void record_task(struct rings *rings, struct origin at, uint32_t type, struct task_id task,
			struct task_id parent)
{
	struct text *out = begin(rings, at, type, 0);

	add_u32(out, task.pid);
	add_u32(out, parent.pid);
	add_u32(out, task.tid);
	add_u32(out, parent.tid);
	add_u64(out, perf_time_at(at.now));
	commit_with_sample_id(rings, at, TRACKING_EVENT);
}

void record_fork(struct rings *rings, struct origin at, struct task_id child)
{
	record_task(rings, at, PERF_RECORD_FORK, child, at.task);
}

void record_exit(struct rings *rings, struct origin at, int parent_pid)
{
	record_task(rings, at, PERF_RECORD_EXIT, at.task,
		    (struct task_id){ parent_pid, parent_pid });
}

void record_exec(struct rings *rings, struct origin at, const char *name)
{
	add_comm(begin(rings, at, PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC), at.task, name);
	commit_with_sample_id(rings, at, TRACKING_EVENT);
}

void record_mmap(struct rings *rings, struct origin at, const struct mapping *mapping)
{
	struct text *out = begin(rings, at, PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER);
	const struct binary *binary = mapping->binary;
	bool is_file = binary->symfs_path != NULL;

	add_task_id(out, at.task);
	add_u64(out, mapping->start);
	add_u64(out, mapping->size);
	add_u64(out, mapping->offset);
	add_u32(out, is_file ? DISK_MAJOR : 0);
	add_u32(out, is_file ? DISK_MINOR : 0);
	add_u64(out, is_file ? FIRST_INODE + binary->index : 0);
	add_u64(out, 0); /* the inode's generation */
	add_u32(out, PROT_READ | PROT_EXEC | (is_file ? 0 : PROT_WRITE));
	add_u32(out, MAP_PRIVATE);
	add_padded(out, binary->name, 8);
	commit_with_sample_id(rings, at, TRACKING_EVENT);
}

static void record_switch(struct rings *rings, struct origin at, struct task_id other,
			  uint16_t misc)
{
	const struct record_mode *mode = rings->mode;

	if (mode->no_switches || (mode->unprivileged && !at.task.tid))
		return;
	if (mode->unprivileged)
		begin(rings, at, PERF_RECORD_SWITCH, misc);
	else
		add_task_id(begin(rings, at, PERF_RECORD_SWITCH_CPU_WIDE, misc), other);
	commit_with_sample_id(rings, at, event_with_switches(mode));
}

void record_switch_out(struct rings *rings, struct origin at, struct task_id next, bool preempted)
{
	record_switch(rings, at, next,
		      PERF_RECORD_MISC_SWITCH_OUT |
			      (preempted ? PERF_RECORD_MISC_SWITCH_OUT_PREEMPT : 0));
}

void record_switch_in(struct rings *rings, struct origin at, struct task_id previous)
{
	record_switch(rings, at, previous, 0);
}

void record_sample(struct rings *rings, struct origin at, const struct lbr_sample *sample)
{
	/* Without frame pointers, the kernel's own walk finds no more than the IP. */
	const uint64_t chain[] = { PERF_CONTEXT_USER, sample->ip };
	struct text *out = begin(rings, at, PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER);

	add_u64(out, event_id(rings->mode, MAIN_EVENT, at.ring));
	add_u64(out, sample->ip);
	add_task_time_cpu(out, rings->mode, at);
	add_u64(out, rings->mode->sample_period);
	add_u64(out, ARRAY_SIZE(chain));
	text_add_bytes(out, chain, sizeof(chain));
	add_u64(out, sample->count);
	add_u64(out, sample->hardware_index);
	for (unsigned i = 0; i < sample->count; i++) {
		add_u64(out, sample->calls[i].from);
		add_u64(out, sample->calls[i].to);
		add_u64(out, 0); /* flags */
	}
	commit(&rings->items[at.ring], at.now);
}

void record_trace_start(struct rings *rings, struct origin at)
{
	struct ring *ring = &rings->items[at.ring];

	if (ring->trace_started || rings->mode->lbr_depth)
		return;
	ring->trace_started = true;
	add_task_id(begin(rings, at, PERF_RECORD_ITRACE_START, 0), at.task);
	commit_with_sample_id(rings, at, MAIN_EVENT);
}

void record_trace(struct rings *rings, struct origin at, size_t size)
{
	struct ring *ring = &rings->items[at.ring];

	if (size == ring->trace_end)
		return;
	/* The kernel does not report on a buffer that it overwrites. */
	if (!rings->mode->snapshot && !rings->mode->lbr_depth) {
		struct text *out = begin(rings, at, PERF_RECORD_AUX, 0);

		add_u64(out, ring->trace_end);
		add_u64(out, size - ring->trace_end);
		add_u64(out, 0); /* flags */
		commit_with_sample_id(rings, at, MAIN_EVENT);
	}
	ring->trace_end = size;
	publish(ring, at.now);
	if (size >= ring->wake_at) {
		ALLOCATED(vector_push(&rings->wakeups, at.now));
		ring->wake_at = size + (rings->mode->chunk_kib << 10);
	}
}
