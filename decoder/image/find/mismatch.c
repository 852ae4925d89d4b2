#include "decoder/image/find/mismatch.h"

#include <string.h>

static const struct {
	const char *name, *explanation;
} mismatches[MISMATCH_COUNT] = {
	[MISMATCH_NONE] = { "", "" },
	[MISMATCH_MAPPING] = { "mapping",
			       "its code has another size or offset than what was mapped" },
	[MISMATCH_NEWER] = { "newer", "it was changed after the process used it" },
	[MISMATCH_TRACE] = { "trace", "the trace does not fit its code" },
	[MISMATCH_INODE] = { "inode", "it has another inode than the file that was mapped" },
	[MISMATCH_REPLACED] = { "replaced",
				"the mapped file was replaced before the recording ended" },
	[MISMATCH_SEVERAL] = { "several", "another file or process would fit just as well" },
	[MISMATCH_KERNEL] = { "kernel",
			      "its kernel has another start, size or build-id than the recorded one" },
	[MISMATCH_BOOT] = { "boot",
			    "it is of another boot, and nothing shows it to be the same build" },
	[MISMATCH_HIDDEN] = { "hidden", "the recording hides where it was loaded" },
	[MISMATCH_OLDER] = { "older", "it was last written before the process began" },
	[MISMATCH_ELSEWHERE] = { "elsewhere", "its code lies where the process had none" },
	[MISMATCH_CLOCK] = { "clock", "its times lie outside the life of the process" },
	[MISMATCH_REUSED] = { "reused",
			      "it has several functions at one address, and does not say when "
			      "each was there" },
	[MISMATCH_CUT] = { "cut", "it may be cut short" },
};

const char *mismatch_name(enum mismatch mismatch)
{
	return mismatches[mismatch].name;
}

enum mismatch mismatch_named(const char *name)
{
	enum mismatch mismatch = MISMATCH_COUNT;

	while (--mismatch && strcmp(name, mismatches[mismatch].name) != 0)
		;
	return mismatch;
}

const char *mismatch_explanation(enum mismatch mismatch)
{
	return mismatches[mismatch].explanation;
}
