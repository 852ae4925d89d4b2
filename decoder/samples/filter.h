/*
 * Which part of a recording the user asked for. A zeroed filter lets everything pass, and so does
 * each of its sets while it is empty. Once it is filled, any thread may match against it.
 */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/map.h"
#include "decoder/image/dwarf/own_sources.h"
#include "decoder/image/symbols/function.h"
#include "decoder/samples/time_filter.h"

struct id_range {
	uint32_t first, last;
};

/* They are sorted, and do not overlap. */
struct id_set {
	VECTOR_OF(struct id_range);
};

DEFINE_STRING_MAP(name_map, bool);

struct name_set {
	struct name_map names;
	struct arena storage;
	const struct function *meant; /* if not NULL, its one name stands for this one alone */
};

struct filter {
	struct id_set pids, tids, cpus;
	struct name_set comms, dsos, symbols, events;
	struct time_filter time;
	struct own_sources own; /* this one leaves nothing out */
	/* Of `symbols`, if there are any. Only the filter of a query has one, and does not own it.
	 */
	struct name_matcher *matcher;
};

void filter_deinit(struct filter *filter);

/* Adds a list such as "0,2,4-7". */
bool id_set_add_list(struct id_set *set, const char *list, struct error *err);
void name_set_deinit(struct name_set *set);
bool name_set_add(struct name_set *set, const char *name, size_t length, struct error *err);
/* For an empty set. `meant` may be NULL. */
bool name_set_add_function(struct name_set *set, const char *name, const struct function *meant,
			   struct error *err);
/*
 * Adds a list such as "sh,gzip", or the lines of a file if it is "file://PATH".
 * A comma inside a name's brackets that is followed by a space does not separate.
 */
bool name_set_add_list(struct name_set *set, const char *list, struct error *err);
/* The same for functions, where no comma inside brackets separates: "parse(int,int)". */
bool name_set_add_functions(struct name_set *set, const char *list, struct error *err);
/* The same for events, where a comma between slashes does not separate: "cpu/event=1,umask=2/". */
bool name_set_add_events(struct name_set *set, const char *list, struct error *err);

static inline bool name_set_is_empty(const struct name_set *set)
{
	return set->names.entries.count == 0;
}

/* Whether everything passes. */
bool filter_is_empty(const struct filter *filter);

/* What is unknown, a negative number or a NULL name, passes only a set that is empty. */
bool filter_passes_task(const struct filter *filter, int32_t pid, int32_t tid, const char *comm);
bool filter_passes_cpu(const struct filter *filter, int32_t cpu);
/* By its whole path or its base name. */
bool filter_passes_dso(const struct filter *filter, const char *path);
bool filter_passes_image(const struct filter *filter, const struct image *image);
/* For the filter of a query: by its binary, and by its names as name_matcher.h has it. */
bool filter_passes_function(const struct filter *filter, const struct function *function);
/* By its whole name or without its modifiers: "cycles:pp" is "cycles" too. */
bool filter_passes_event(const struct filter *filter, const char *event);
