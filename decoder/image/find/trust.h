/*
 * How sure we are that a file is the one that ran. Every file that lends names is judged here, from
 * the evidence in its image's spec. What the evidence contradicts is refused, what it leaves in
 * doubt is used and marked, and a file that nothing speaks against is used: a copy on another
 * machine has neither the inode nor the time of its original.
 *
 * These functions keep no state, so any thread may call them. ptdecode-binaries(7) has the rules.
 */
#pragma once

#include "decoder/image/elf/file.h"
#include "decoder/image/store.h"

/* When a file was mapped, for trust_weigh_present_file(). */
struct file_loads {
	struct file_identity identity;
	bool has_own_id; /* in place of that */
	struct wall_time first;
	uint64_t until_second; /* nanoseconds from that load to the next; 0 if there was none */
	struct wall_time recording_start, recording_end;
};

/* On the machine that recorded: adds to `evidence` what the file now at `path` shows. */
void trust_weigh_present_file(const char *path, const struct file_loads *loads,
			      struct evidence *evidence);

/* A file that a search has come upon. */
struct candidate {
	const char *path;
	struct file_identity identity; /* zero for a member of a bundle */
	uint64_t changed;	       /* its mtime, in nanoseconds; 0 likewise */
	bool is_unlinked;	       /* as /proc/PID/exe may be */
	bool is_in_own_tmp;	       /* this machine's /tmp */
	bool is_at_path;	       /* the recorded one, on this machine or under a symfs */
};

/* Fills in the rest of `candidate` from the file at `real_path`, if it is there. */
void candidate_examine(struct candidate *candidate, const char *real_path);

/* Whether its inode shows it to be the very file that was mapped. */
bool trust_is_very_file(const struct evidence *evidence, const struct candidate *candidate);

/* A binary, vdso, module or vmlinux. `build_id` is the recorded one, or "". */
struct trust trust_elf(const struct image_spec *spec, const char *build_id,
		       const struct candidate *candidate, const struct elf_file *file);
bool trust_has_same_code(const struct elf_file *a, const struct elf_file *b);
/* Whether `debug`, which has the build-id or the CRC of `file`, describes the same layout. */
bool trust_debug_file(const struct elf_file *file, const struct elf_file *debug);

/* Where a kallsyms or a vmlinux has these symbols. Each is 0 if it is not there. */
struct kernel_landmarks {
	uint64_t reference, text_end, data_end;
};

/* The address at which the recorded kernel ends, or 0 if that is not known. */
uint64_t trust_kernel_end(const struct image_spec *spec);
/* `status` is how far the file would be trusted for where it was found. */
struct trust trust_kernel(const struct image_spec *spec, struct kernel_landmarks marks,
			  enum image_status status);

/* The entries of a perf map or a jitdump, summed up by generated_code_add(). */
struct generated_code {
	uint64_t count;
	uint64_t mapped, generated; /* those in the process's code, and in what it generated */
	uint64_t in_time;	    /* those that were loaded during its life */
};

void generated_code_add(struct generated_code *code, const struct evidence *process,
			uint64_t address, uint64_t time);

bool trust_has_generated_code(const struct evidence *process);
/* Whether the map was last written before the process began, so that it need not be read. */
bool trust_is_stale_map(const struct evidence *process, const struct candidate *map);
/* `has_its_pid` is false for a map that could be the process's only in another pid namespace. */
struct trust trust_perf_map(const struct evidence *process, const struct candidate *map,
			    struct generated_code code, bool has_its_pid);
struct trust trust_jitdump(const struct evidence *process, struct generated_code code,
			   bool times_are_tsc);
/* Whether the times in a jitdump can be compared with the recording's. */
bool trust_jitdump_times(const struct evidence *process, struct generated_code code,
			 bool times_are_tsc);
