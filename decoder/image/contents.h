/*
 * What was found for an image, in the same terms for every kind. Each loader fills in zeroed
 * contents, which are read-only from then on. Their strings belong to the search.
 */
#pragma once

#include "decoder/image/elf/symbols.h"
#include "decoder/image/find/search.h"
#include "decoder/image/jit/jit.h"
#include "decoder/image/kernel/kallsyms.h"

struct offset_range {
	uint64_t start, end;
};

struct offset_ranges {
	VECTOR_OF(struct offset_range); /* sorted, and apart */
};

struct contents {
	struct image_origin origin;
	const char *caveat;		/* why its names or code may be wrong, or NULL */
	struct offset_ranges uncertain; /* what origin.mismatch is about; none if it is about all */

	/* The code: `flat` by offset, or else `memory` at the address offset - memory_bias. */
	struct bytes flat;
	const struct elf_file *memory;
	uint64_t memory_bias;

	struct elf_file elf;	    /* the binary, vmlinux or .ko */
	struct elf_file debug;	    /* its separate debug file */
	struct placement placement; /* of the addresses in both */
	const char *elf_path, *debug_path, *kallsyms_path, *kcore_path;
	struct symbols listed; /* from another source than ELF, which they then stand in for */

	struct mapped_file plain;
	struct elf_file kcore;
	struct kallsyms kallsyms; /* kept if it is of the recorded boot, for the modules */
	struct jit_loads jit;
};

/* Makes `path` the image's file, with the status that the search gave it last. */
void contents_found(struct contents *contents, const struct search *search, const char *path);
/* Notes that `elf`, recorded as `name`, was found at `path`, and looks for its debug file. */
void contents_use_elf(struct contents *contents, struct search *search, const char *name,
		      const char *path);
/* As `damage` and `damage_hint` of struct image_origin. */
void contents_note_damage(struct contents *contents, const char *damage, const char *hint);
/* Makes them the image's damage, if there are any. `form` is what a line should be. */
void contents_note_bad_lines(struct contents *contents, struct search *search, const char *path,
			     struct bad_lines bad, const char *form);
/* Doubts the listed names where they overlap, and that of `cut`, which may be NULL. */
void contents_doubt_reused_addresses(struct contents *contents, struct search *search,
				     const struct symbol *cut);
/* Leaves them without a file if there is no jitdump at `path`. */
void contents_read_jitdump(struct contents *contents, struct search *search, const char *path);
void contents_deinit(struct contents *contents);

void load_elf(struct contents *contents, const struct image_spec *spec, struct search *search);
void load_vdso(struct contents *contents, const struct image_spec *spec, struct search *search);
void load_bytes(struct contents *contents, const struct image_spec *spec, struct search *search);
void load_raw_file(struct contents *contents, const struct image_spec *spec, struct search *search);
void load_perf_map(struct contents *contents, const struct image_spec *spec, struct search *search);
void load_jitdump(struct contents *contents, const struct image_spec *spec, struct search *search);
void load_kernel(struct contents *contents, const struct image_spec *spec, struct search *search);
/* `name` is as in kallsyms, "[snd_pcm]". `kernel` may be NULL. */
void load_module(struct contents *contents, const struct image_spec *spec, const char *name,
		 const struct contents *kernel, struct search *search);
