/* Named stretches of an image as their sources give them: unsorted, overlapping, with aliases. */
#pragma once

#include "base/vector.h"

enum symbol_kind {
	SYMBOL_FUNCTION,
	SYMBOL_RESOLVER, /* an IFUNC */
	SYMBOL_LABEL,	 /* a place in code with no type */
	SYMBOL_VARIABLE,
	SYMBOL_GENERATED, /* by a JIT compiler: a later one replaces it */
	SYMBOL_PLT,	  /* named after its target */
	SYMBOL_UNNAMED,
};

/* That of the SYMBOL_PLT for the code that all stubs share. */
#define PLT_HEADER_NAME ".plt"

/* From the least to the most preferred. */
enum symbol_binding { BINDING_WEAK, BINDING_LOCAL, BINDING_GLOBAL };

struct symbol {
	uint64_t start;
	uint64_t end;	  /* with no size, how far it can reach at most */
	const char *name; /* borrowed */
	uint8_t kind, binding;
	bool has_size;
};

struct symbols {
	VECTOR_OF(struct symbol);
};

/* Whether perf names a place `later` and not `earlier`, when both or neither have a length. */
bool symbol_is_better_alias(const struct symbol *later, const struct symbol *earlier);

/* Indexes by start, equal ones in their order, for the caller to free. NULL if memory ran out. */
uint32_t *symbols_order(const struct symbols *symbols);

/*
 * The name to show, for the caller to free, or NULL if that is `name` itself. A C++ or Rust name is
 * demangled, with no parameters or hash, unless it would then be longer than LONGEST_SHOWN_NAME.
 * A name that is longer as it stands is cut there, and ends in "...".
 */
char *symbol_demangle(const char *name);
/* What that leaves out of a C++ name, such as "(int) const", for the caller to free; or NULL. */
char *symbol_parameters(const char *name);

enum { RUST_HASH_DIGITS = 16 };

/* Where the hash begins that ends a name in Rust's older mangling, or NULL. */
const char *symbol_find_hash(const char *name);

/* A function that a JIT compiler made. */
static inline struct symbol symbol_generated(uint64_t start, uint64_t size, const char *name)
{
	return (struct symbol){ start,		add_saturating(start, size),
				name,		SYMBOL_GENERATED,
				BINDING_GLOBAL, true };
}
