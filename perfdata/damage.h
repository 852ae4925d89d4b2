/* Why a recording is partial. */
#pragma once

#include "base/compiler.h"

struct perf_damage {
	enum perf_damage_kind {
		PERF_INTACT,
		PERF_CUT_SHORT,	 /* bytes are missing at the end */
		PERF_UNFINISHED, /* the recorder was killed, and wrote no features */
		PERF_BAD_RECORD, /* a header that cannot be right: what follows cannot be found */
		PERF_BAD_COMPRESSION, /* the compressed records from here on are lost */
		PERF_BAD_FEATURE,     /* a feature section; what could be read of it is kept */
	} kind;
	uint64_t offset;   /* from which on something is missing or wrong */
	char message[256]; /* a sentence for the user, with the offset but not the recording's name
			    */
};

/* Keeps the first damage only. `part` names one file of a directory, or is NULL. */
void perf_damage_note(struct perf_damage *damage, enum perf_damage_kind kind, const char *part,
		      uint64_t offset, const char *what);
