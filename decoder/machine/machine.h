/*
 * The recorded machine over time: its tasks, what they and the kernel had mapped, and who ran
 * where.
 *
 * One thread creates it, applies records or adds mappings, and seals it. From then on it is
 * read-only: any thread may ask it anything, with no lock and no allocation, and what it hands out
 * lives as long as it does. Nothing may be asked before that.
 *
 * A "time" here is a perf_record.when: nanoseconds, or an ordinal in a recording without times.
 * What happened at time T is in force at T. Time 0 precedes all that was recorded as it happened,
 * and END_OF_TIME gives the final state.
 */
#pragma once

#include "base/error.h"
#include "decoder/machine/address_space.h"
#include "decoder/machine/switches.h"
#include "decoder/machine/task.h"

struct image_store;
struct machine;
struct perf_file;
struct perf_record;

/* `file` may be NULL. It and `images` must outlive the machine. */
struct machine *machine_create(const struct perf_file *file, struct image_store *images,
			       struct error *err);
/* Accepts NULL. */
void machine_destroy(struct machine *machine);

/*
 * Takes any record of the file, samples too, and keeps nothing that points into it. A late record
 * still takes effect at its own time, and a damaged one is counted. False if memory ran out.
 */
bool machine_apply(struct machine *machine, const struct perf_record *record, struct error *err);

/* Executable code that no record describes. */
struct mapping_spec {
	bool in_kernel;
	int32_t pid; /* unless in_kernel; -1 stands for every task whose pid is not known */
	uint64_t time;
	uint64_t start, size, pgoff;
	struct image *image;
};
bool machine_add_mapping(struct machine *machine, const struct mapping_spec *spec,
			 struct error *err);

/*
 * The user supplied a vmlinux or kallsyms: use it even if the recording has no map of the kernel.
 */
void machine_assume_kernel(struct machine *machine);

/* Reads the jitdumps that were announced. After a failure the machine can only be destroyed. */
bool machine_seal(struct machine *machine, struct error *err);

/*
 * The task that had `tid` at `time`, even after its exit. `pid` may be -1 for "not known". NULL if
 * no record mentions that tid in that process by then, and for tid -1.
 */
const struct task *machine_find_task(const struct machine *machine, int32_t pid, int32_t tid,
				     uint64_t time);
/* A copy of the same, or else a stand-in, which has the address space of `pid` if that is known. */
struct task machine_task(const struct machine *machine, int32_t pid, int32_t tid, uint64_t time);

/* Shared by all tasks: the kernel, its modules, BPF programs and trampolines. */
const struct address_space *machine_kernel_space(const struct machine *machine);
bool machine_is_kernel_address(const struct machine *machine, uint64_t address);
/* NULL if the recording has no kernel. Its offsets are run-time addresses. */
struct image *machine_kernel_image(const struct machine *machine);
/* The run-time address of a function of the kernel proper, or 0. Loads the kernel's symbols. */
uint64_t machine_kernel_function(const struct machine *machine, const char *name);

/* What held `address` at `time`, in the kernel's space or else in `space`; or NULL. */
const struct mapping *machine_find_mapping(const struct machine *machine,
					   const struct address_space *space, uint64_t address,
					   uint64_t time);
/*
 * The same for an address in a sample, which may also be left over from before an exec: the user
 * half of a call chain is, until the kernel has finished loading the new program.
 */
const struct mapping *machine_find_sampled_mapping(const struct machine *machine,
						   const struct address_space *space,
						   uint64_t address, uint64_t time);

const struct switches *machine_switches(const struct machine *machine);

/* Every mapping as it was made, by time, without the pieces that later ones left of it. */
const struct mapping *const *machine_mappings(const struct machine *machine, size_t *count);

/* What could not be used as it was. */
struct machine_doubts {
	uint64_t malformed_records;
	uint64_t guest_records;	  /* about a guest's tasks and maps, which are not followed */
	uint64_t truncated_maps;  /* times that the recorder gave up reading a process's maps */
	uint64_t stray_pokes;	  /* TEXT_POKE records for addresses that nothing mapped */
	uint64_t presumed_thunks; /* code that the kernel must have written, and did not record */
	/* Their clock is not the recording's, so all their code counts as loaded at once. */
	uint64_t untimed_jitdumps;
	/* Their ends are lost, so older code can pass for what replaced it. */
	uint64_t cut_jitdumps;
};
const struct machine_doubts *machine_doubts(const struct machine *machine);
