/* The kinds of evidence against a file, and the words for them. trust.h finds all but one. */
#pragma once

enum misfit {
	MISFIT_NONE,
	MISFIT_MAPPING,
	MISFIT_NEWER,
	MISFIT_TRACE, /* only decoding shows it */
	MISFIT_INODE,
	MISFIT_REPLACED,
	MISFIT_SEVERAL,
	MISFIT_KERNEL,
	MISFIT_BOOT,
	MISFIT_HIDDEN,
	MISFIT_OLDER,
	MISFIT_ELSEWHERE,
	MISFIT_CLOCK,
	MISFIT_REUSED,
	MISFIT_CUT,
	MISFIT_COUNT,
};

/* The name in JSON and in a bundle's manifest, such as "mapping"; "" for none. */
const char *misfit_name(enum misfit misfit);
/* MISFIT_NONE if it is no such name. */
enum misfit misfit_named(const char *name);
/* As a clause about the file: "the trace does not fit its code". */
const char *misfit_explanation(enum misfit misfit);
