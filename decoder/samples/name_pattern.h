/* A function's name as a person typed it, and how well that fits a name from a binary. */
#pragma once

#include "base/arena.h"

#define PLT_SUFFIX "@plt"

enum name_fit {
	FIT_NONE,
	FIT_LOOSE, /* as a glob, or with a scope or template arguments left out */
	FIT_EXACT, /* but for spaces, and perhaps with no parameters or suffix */
};

/* All are without the spaces that do not part two words, and are "" if there is none. */
struct name_parts {
	const char *path;	/* "json::Value<int>::parse", tidied as by name_add_tidied() */
	const char *untidied;	/* the path, if that changed it */
	const char *parameters; /* "(char const*)const" */
	const char *hash;	/* of Rust; in a pattern, its first digits will do */
	const char *suffix;	/* ".isra.0", or PLT_SUFFIX */
	const char *key; /* "parse": a pattern that is no glob fits only names with its key */
};

struct name_pattern {
	struct name_parts parts;
	const char *glob; /* for fnmatch(), or NULL if it has no wildcards */
};

/* These keep their strings in `arena`, and are false if memory ran out. */
bool name_pattern_init(struct name_pattern *pattern, const char *typed, struct arena *arena);
/* From a demangled name with no parameters, and its linkage name, with no `suffix` in the first. */
bool name_parts_init(struct name_parts *parts, const char *name, const char *linkage_name,
		     const char *suffix, struct arena *arena);

/* `scratch` gets strings that are not needed afterwards. False if memory ran out. */
bool name_pattern_fit(const struct name_pattern *pattern, const struct name_parts *name,
		      struct arena *scratch, enum name_fit *fit);

/* A name without its scopes and arguments. NULL if memory ran out. */
const char *name_key(const char *name, struct arena *arena);
