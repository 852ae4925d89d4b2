/* The kinds of evidence against a file, and the words for them. trust.h finds all but one. */
#pragma once

enum mismatch {
	MISMATCH_NONE,
	MISMATCH_MAPPING,
	MISMATCH_NEWER,
	MISMATCH_TRACE, /* only decoding shows it */
	MISMATCH_INODE,
	MISMATCH_REPLACED,
	MISMATCH_SEVERAL,
	MISMATCH_KERNEL,
	MISMATCH_BOOT,
	MISMATCH_HIDDEN,
	MISMATCH_OLDER,
	MISMATCH_ELSEWHERE,
	MISMATCH_CLOCK,
	MISMATCH_REUSED,
	MISMATCH_CUT,
	MISMATCH_COUNT,
};

/* The name in JSON and in a bundle's manifest, such as "mapping"; "" for none. */
const char *mismatch_name(enum mismatch mismatch);
/* MISMATCH_NONE if it is no such name. */
enum mismatch mismatch_named(const char *name);
/* As a clause about the file: "the trace does not fit its code". */
const char *mismatch_explanation(enum mismatch mismatch);
