/* For commands that work through the library: options are checked here, and handed on as given. */
#pragma once

#include "cmd/recording.h"
#include "decoder/ptdecode.h"

struct handed_options {
	struct recording_options checked;
	struct given_options opening; /* for ptd_open() */
	struct given_options asking;  /* for ptd_query_set() */
};

/* The use of a group whose struct is at `field` of the settings, and whose options go to `list`. */
#define HANDED_ON(group, settings, field, list)                                             \
	{                                                                                   \
		group, offsetof(settings, field),                                           \
			.given_after = offsetof(settings, list) - offsetof(settings, field) \
	}

/* The groups that fill the struct handed_options which `settings` has as `handed`. */
#define HANDED_OPTIONS(settings)                                                               \
	HANDED_ON(&input_group, settings, handed.checked.input, handed.opening),               \
		HANDED_ON(&binaries_group, settings, handed.checked.binaries, handed.opening), \
		HANDED_ON(&filter_group, settings, handed.checked.filter, handed.asking),      \
		HANDED_ON(&work_group, settings, handed.checked.work, handed.opening)

/* The arguments of ptd_open(). The list is to be freed, and is NULL if memory ran out. */
const char *handed_path(const struct handed_options *handed);
struct ptd_option *handed_opening(const struct handed_options *handed);
