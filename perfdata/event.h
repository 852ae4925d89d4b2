/* The events that a recording was asked to count, and the ids by which records name them. */
#pragma once

#include "base/arena.h"
#include "base/map.h"
#include "perfdata/format.h"

/* perf_event_attr in this machine's byte order. What the file's attr was too short for is 0. */
struct perf_attr {
	uint32_t type;
	uint32_t size; /* as written */
	uint64_t config;
	uint64_t config1; /* also a breakpoint's address */
	uint64_t config2; /* also a breakpoint's length */
	uint64_t config3, config4;
	uint64_t sample_period; /* samples per second if `freq` */
	uint64_t sample_type, read_format, branch_sample_type;
	uint64_t sample_regs_user, sample_regs_intr;
	uint64_t sig_data;
	uint32_t wakeup_events, bp_type, sample_stack_user;
	uint32_t aux_watermark, aux_sample_size, aux_action;
	int32_t clockid;
	uint16_t sample_max_stack;

	uint64_t flags; /* the word that holds all below, as a little-endian machine lays it out */
	uint8_t precise_ip;
	bool disabled, inherit, pinned, exclusive;
	bool exclude_user, exclude_kernel, exclude_hv, exclude_idle, exclude_host, exclude_guest;
	bool mmap, comm, freq, inherit_stat, enable_on_exec, task, watermark, mmap_data;
	bool sample_id_all, exclude_callchain_kernel, exclude_callchain_user, mmap2, comm_exec;
	bool use_clockid, context_switch, write_backward, namespaces, ksymbol, bpf_event;
	bool aux_output, cgroup, text_poke, build_id, inherit_thread, remove_on_exec, sigtrap;
	bool defer_callchain, defer_output;
};

/* Where the fields of a sample_id lie, worked out once. For perfdata/ itself. */
struct perf_id_layout {
	uint32_t present; /* as in perf_sample_id */
	uint8_t size;
	uint8_t tid, time, id, stream_id, cpu; /* offsets */
};

struct perf_event {
	struct perf_attr attr;
	size_t index;	  /* in the file's events */
	const char *name; /* never NULL: made up from the attr where the file has none */
	const char *pmu;  /* "cpu", "intel_pt", "ibs_op"...; NULL if the file does not say */
	const uint64_t *ids;
	size_t id_count;
	/* A group's members follow their leader. An event on its own leads a group of one. */
	size_t leader, group_size;
	const char *group_name;	   /* NULL if it has none */
	bool logs_branch_counters; /* some member of its group asked for them */
	struct perf_id_layout sample_start, trailer;
};

/* One opening of an event, on one CPU or for one thread. */
struct perf_id {
	size_t event; /* an index into the file's events */
	/* From ID_INDEX records. Each is -1 for "any", or if there was no such record. */
	int32_t idx; /* the number of the buffer and of the AUX queue, which is not the CPU's */
	int32_t cpu, tid;
	int32_t machine_pid, vcpu; /* of a guest */
};

DEFINE_U64_MAP(perf_id_map, struct perf_id);

struct perf_events {
	VECTOR_OF(struct perf_event);
	struct perf_id_map ids;
};

/* NULL if no event has this id. */
static inline const struct perf_id *perf_events_find_id(const struct perf_events *events,
							uint64_t id)
{
	return perf_id_map_find(&events->ids, id);
}

static inline const struct perf_event *perf_events_by_id(const struct perf_events *events,
							 uint64_t id)
{
	const struct perf_id *found = perf_events_find_id(events, id);

	return found ? &events->items[found->event] : NULL;
}

/* What perf calls an event that has no name. NULL if memory ran out. */
const char *perf_attr_make_name(const struct perf_attr *attr, struct arena *arena);

/* The event that exists only to carry sideband records. */
static inline bool perf_event_is_dummy(const struct perf_event *event)
{
	return event->attr.type == PERF_TYPE_SOFTWARE && event->attr.config == 9;
}

/* That of `perf record --off-cpu`: a BPF program's output, which only its name tells from others.
 */
static inline bool perf_event_is_off_cpu(const struct perf_event *event)
{
	return event->attr.type == PERF_TYPE_SOFTWARE && event->attr.config == 10 &&
	       !strncmp(event->name, "offcpu-time", strlen("offcpu-time"));
}

/* From perf 6.16 on, that event has its task, period and call chain in the raw data. */
static inline bool perf_event_is_raw_off_cpu(const struct perf_event *event)
{
	return event->attr.sample_type & PERF_SAMPLE_RAW && perf_event_is_off_cpu(event);
}

static inline bool perf_event_has_chains(const struct perf_event *event)
{
	return event->attr.sample_type & PERF_SAMPLE_CALLCHAIN || perf_event_is_raw_off_cpu(event);
}

/* Whether it counts nanoseconds, as cpu-clock and task-clock do. */
static inline bool perf_event_is_clock(const struct perf_event *event)
{
	return (event->attr.type == PERF_TYPE_SOFTWARE && event->attr.config <= 1) ||
	       perf_event_is_off_cpu(event);
}
