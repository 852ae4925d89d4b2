/*
 * An image is the code of one binary, whichever process maps it wherever.
 *
 * Everything in it is addressed by OFFSET, which for an address in a recorded map is always
 *
 *	address - start + pgoff		(modulo 2^64)
 *
 * The kinds below say what that comes to. An image is looked for and loaded on first use, and keeps
 * no descriptor open. Any thread may call any function; what they return lives as long as the
 * store.
 */
#pragma once

#include "base/cursor.h"
#include "base/sentence.h"
#include "decoder/image/find/mismatch.h"

enum image_kind {
	/* A user's ELF file. Offsets are file offsets. */
	IMAGE_ELF,
	/* The same, for "[vdso]", "[vdso32]" and "[vdsox32]". */
	IMAGE_VDSO,
	/*
	 * "[kernel.kallsyms]" and a reference symbol, whose run-time address is the recorded pgoff.
	 * Offsets are run-time addresses: map it with pgoff = start, as it normally is.
	 */
	IMAGE_KERNEL,
	/* A .ko path or "[name]". Its pgoff is 0, so offsets count from the start of its map. */
	IMAGE_MODULE,
	/*
	 * Memory with no file: no code, and names from perf-PID.map. Offsets are addresses: map it
	 * with pgoff = start, whatever was recorded.
	 */
	IMAGE_ANONYMOUS,
	/* A jit-PID.dump. Offsets are file offsets; jit.h says what to map where and when. */
	IMAGE_JITDUMP,
	/* One function given in the spec, such as a BPF program. Offsets count from 0. */
	IMAGE_BYTES,
	/* The file at exactly this path, with symbols if it is ELF. Offsets are file offsets. */
	IMAGE_RAW_FILE,
};

enum image_status {
	IMAGE_NOT_NEEDED,   /* nothing has been asked of it yet */
	IMAGE_VERIFIED,	    /* found with the recorded build-id, or part of the recording */
	IMAGE_UNVERIFIABLE, /* found, with no build-id to check it by */
	IMAGE_MISSING,
	IMAGE_DIFFERENT,  /* only files that are not the one that ran were found; none is used */
	IMAGE_UNREADABLE, /* only files that cannot be read or are damaged were found */
};

static inline bool image_status_is_lack(enum image_status status)
{
	return status == IMAGE_MISSING || status == IMAGE_DIFFERENT || status == IMAGE_UNREADABLE;
}

/* A file that was looked at. */
struct image_place {
	const char *path;
	enum image_status status;
	const char *detail;	/* the build-id that it has instead, why it is unreadable, or "" */
	enum mismatch mismatch; /* what else speaks against it */
};

/* How the search for an image went. */
struct image_origin {
	enum image_status status;
	const char *file;	  /* that gives the code, or else the names; NULL if none does */
	const char *symbol_file;  /* a separate debug file or kallsyms in use, or NULL */
	const char *build_id;	  /* in hexadecimal: as recorded, else the file's, else "" */
	const char *damage;	  /* "FILE: what was skipped in it, and why", or NULL */
	const char *damage_hint;  /* with that: what to do about it, or "" */
	bool has_code;		  /* kallsyms, a .ko and a perf map give names alone */
	bool code_may_be_patched; /* it comes from a vmlinux, not from the kernel as it ran */
	bool is_untimed;	  /* a jitdump whose times are not on the recording's clock */
	bool is_very_file;	  /* by its inode */
	enum mismatch mismatch;	  /* why a file was refused, or why the one in use is in doubt */
	const struct image_place *places;
	size_t place_count;
};

struct image;

/* These six do not load the image. */
enum image_kind image_kind(const struct image *image);
/* It is the kernel proper or a module. */
bool image_is_kernel(const struct image *image);
/* The recorded path, but "[kernel.kallsyms]" for the kernel. */
const char *image_name(const struct image *image);
/* The last part of that, and "[name]" for a module. */
const char *image_short_name(const struct image *image);
enum image_status image_status(const struct image *image);
/* Counts from 0 in a store. It depends on timing, so it must not decide the order of output. */
uint32_t image_number(const struct image *image);

const struct image_origin *image_origin(struct image *image);
/* The order for output: by name and build-id, and NULL first. */
int image_compare(struct image *a, struct image *b);
/* "verified", "missing" and so on. */
const char *image_status_name(enum image_status status);
/*
 * Adds a sentence, with no newline, on what is wrong with the image: its name, its build-id and the
 * option that supplies it. False, with nothing added, if its code is at hand and is what ran.
 */
bool image_explain(struct image *image, struct sentence *out);
/* The same where a trace went to code that the image does not have. */
bool image_explain_hole(struct image *image, struct sentence *out);
/* The same for a user who needs only its names. False if there is a file to take them from. */
bool image_explain_names(struct image *image, struct sentence *out);
/* The same for names that are marked as uncertain, because of `mismatch`. */
void image_explain_doubt(struct image *image, enum mismatch mismatch, struct sentence *out);
/* Adds why the file was refused, as a clause. */
void image_place_explain(const struct image_place *place, struct text *out);
/* What its debug information has been found to lack so far. `out` must be empty. */
bool image_explain_source(struct image *image, struct sentence *out);
/* Its file is in use, but nothing shows that it is the one that ran. */
bool image_is_unverified(struct image *image);
/* Whether the name at `offset` is in doubt. That stays so up to `*until`, which is excluded. */
bool image_is_uncertain_at(struct image *image, uint64_t offset, uint64_t *until);
/* Whether the recording mapped it as executable. It does not load the image. */
bool image_was_executable(const struct image *image);

/* For a lookup about it that cannot fail, but could not allocate: see image_store_check(). */
void image_note_no_memory(struct image *image);

/* The code from `offset` to the end of what is contiguous with it, or none. */
struct bytes image_code_at(struct image *image, uint64_t offset);
/* Copies up to `size` bytes of that, and returns how many. */
size_t image_read(struct image *image, uint64_t offset, void *buffer, size_t size);

/* To and from the addresses that nm and objdump show. False if no segment covers the place. */
bool image_offset_to_address(struct image *image, uint64_t offset, uint64_t *address);
bool image_address_to_offset(struct image *image, uint64_t address, uint64_t *offset);
/* Such an address for the first executable segment. False if there is none. */
bool image_text_address(struct image *image, uint64_t *address);

/* Whether `offset` is the entry point that the ELF header names. */
bool image_starts_at(struct image *image, uint64_t offset);

/* The file's e_machine, such as EM_X86_64, and 32 or 64. Both are 0 if there is no ELF file. */
unsigned image_machine(struct image *image);
unsigned image_address_bits(struct image *image);
