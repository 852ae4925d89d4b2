/*
 * The functions of an image. They tile it: every offset lies in exactly one, even if the image is
 * missing. Their addresses are stable, so they serve as keys. Any thread may call all of this, and
 * lookups take no lock once the first has returned.
 */
#pragma once

#include "decoder/image/image.h"

enum function_kind {
	FUNCTION_UNKNOWN, /* a stretch between the others: "[unknown]" */
	FUNCTION_SYMBOL,
	FUNCTION_PLT,	  /* "memcpy@plt", or ".plt" for the code that all stubs share */
	FUNCTION_UNNAMED, /* known from .eh_frame alone, and named by its offset: "0x3c10" */
	FUNCTION_INLINED, /* from dwarf/inlined.h: it tiles nothing, and its offsets are 0 */
};

#define UNCERTAIN_MARK " [uncertain]"

struct function {
	uint64_t start, end; /* offsets; `end` is excluded, and UINT64_MAX for the last */
	/* Where its symbol begins: before `start` only in what follows a symbol nested in it. */
	uint64_t entry;
	struct image *image;
	enum function_kind kind;
	bool is_global;
	bool is_uncertain; /* the evidence leaves its name in doubt, and function_name() says so */
	bool is_perfs;	   /* it comes from image_perf_symbol_at(), and is named as perf does it */

	/* Private: use function_role(), function_linkage_name() and function_name(). */
	_Atomic uint8_t role; /* plus one, or 0 before it is asked for */
	const char *linkage_name;
	_Atomic(const char *) names[2]; /* without the mark of doubt, and with it */
};

/* Never NULL. Among aliases the name is the one that perf chooses. */
const struct function *image_function_at(struct image *image, uint64_t offset);

/*
 * What perf 6.1 says is at `offset`, or NULL where it says "[unknown]"; its symoff is offset -
 * entry. It knows no unnamed functions, and takes .plt to be in the order of .rela.plt.
 */
const struct function *image_perf_symbol_at(struct image *image, uint64_t offset);

/* One thread's recent answers to that. A zeroed one is ready for use. */
struct perf_symbol_memo {
	struct {
		const struct image *image;
		struct perf_answer {
			const struct function *function;
			uint64_t first, last; /* all these offsets get the same */
		} answer;
	} entries[256];
};

/* The same, but quicker near an offset that was asked for before. */
const struct function *image_recall_perf_symbol(struct image *image, uint64_t offset,
						struct perf_symbol_memo *memo);

/* The variable that covers `offset`, which may lie in .bss, or NULL. */
const struct function *image_variable_at(struct image *image, uint64_t offset);

/* The function with this linkage name or alias, a global one if there is a choice, or NULL. */
const struct function *image_find_function(struct image *image, const char *name);

/*
 * Marks them all as uncertain, unless something proves the file, or takes that back. Nothing else
 * may be using the image, so it must be one that its store does not lend.
 */
void image_set_contradicted(struct image *image, bool is_contradicted);

/* All of them by offset, the unknown stretches too. */
const struct function *image_functions(struct image *image, size_t *count);

/*
 * If a compiler or BOLT has split it off another function, the end of its linkage name that says
 * so, such as ".cold". Otherwise NULL.
 */
const char *function_part_suffix(const struct function *function);
/* All that marks it as a copy or a part, such as ".isra.0.cold", or else "". */
const char *function_clone_suffix(const struct function *function);

/*
 * Demangled on the first call, with no parameters. Unlike perf's, it keeps the suffix of a
 * part. Never NULL. This is the name for programs; label.h has the one for people.
 */
const char *function_name(const struct function *function);
/* What that was at a time when `is_uncertain` had this value, which each query can change. */
const char *function_name_when(const struct function *function, bool is_uncertain);
/* As the symbol table has it; for what has no symbol, the same as function_name(). */
const char *function_linkage_name(const struct function *function);
