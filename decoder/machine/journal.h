/*
 * The changes to tasks and maps that a recording tells of, copied out of its records. They are put
 * in order and carried out only at the end, because records can be late, and a build-id or a BPF
 * program's code can come after the map that needs it. Functions fail only if memory ran out.
 */
#pragma once

#include "decoder/image/find/evidence.h"
#include "decoder/machine/machine.h"
#include "decoder/machine/task_table.h"
#include "perfdata/features.h"
#include "perfdata/record.h"

enum change_kind {
	CHANGE_MEET, /* the first mention of a task */
	CHANGE_FORK,
	CHANGE_COMM,
	CHANGE_EXIT,
	CHANGE_MAP,
	CHANGE_OWN_GENERATED, /* the generated code that a child inherited gets `map.image` */
	CHANGE_KERNEL_MAP,
	CHANGE_KERNEL_CODE_ADDED, /* KSYMBOL */
	CHANGE_KERNEL_CODE_REMOVED,
	CHANGE_BPF_LOADED,
	CHANGE_POKE,
};

/* What a record says of the file behind a map. */
struct map_source {
	struct perf_build_id build_id; /* or else */
	struct file_identity identity;
	bool is_shared;
	bool is_from_kernel; /* as opposed to what the recorder read in /proc */
};

struct change {
	uint64_t time;
	uint32_t order; /* decides among equal times */
	uint8_t kind;	/* enum change_kind */
	bool made_up;	/* FORK */
	bool exec;	/* COMM */
	bool executable;
	bool timed_out; /* MAP: the recorder gave up reading the process's maps here */
	struct task_id task;
	const char *name; /* interned: a comm, path or symbol */
	union {
		struct task_id parent;
		uint32_t bpf_program;
		struct map_change {
			uint64_t start, size, pgoff;
			struct image *image;		 /* NULL unless it is known already */
			const struct map_source *source; /* NULL unless it comes from a record */
		} map;
		struct poke_change {
			uint64_t address;
			struct bytes before, after;
		} poke;
	};
};

/* NULL unless the record has one. */
static inline const struct perf_build_id *map_change_build_id(const struct map_change *map)
{
	return map->source && map->source->build_id.size ? &map->source->build_id : NULL;
}

DEFINE_STRING_MAP(known_names, bool);
DEFINE_U64_MAP(task_set, bool);

/* A zeroed one is ready for use. */
struct journal {
	VECTOR(struct change) changes;
	uint64_t first_time, last_time; /* of the records that have times */
	struct task_set met;
	struct known_names names;
	struct arena arena;
	struct machine_doubts doubts;
	struct error refusal; /* empty unless a limit was passed */
};

/* Takes any record, and ignores what changes nothing. */
bool journal_add_record(struct journal *journal, const struct perf_record *record);
bool journal_add(struct journal *journal, struct change change);
/* Why one of those two failed. Always false. */
bool journal_explain(const struct journal *journal, struct error *err);
/* The journal's one copy of `name`. */
const char *journal_intern(struct journal *journal, const char *name);

void journal_sort(struct journal *journal);
/* Frees the changes, and keeps the names. */
void journal_forget_changes(struct journal *journal);
void journal_deinit(struct journal *journal);
