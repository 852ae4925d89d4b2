#include "decoder/image/misfit.h"

#include <string.h>

static const struct {
	const char *name, *explanation;
} misfits[MISFIT_COUNT] = {
	[MISFIT_NONE] = { "", "" },
	[MISFIT_MAPPING] = { "mapping",
			     "its code has another size or offset than what was mapped" },
	[MISFIT_NEWER] = { "newer", "it was changed after the process used it" },
	[MISFIT_TRACE] = { "trace", "the trace does not fit its code" },
	[MISFIT_INODE] = { "inode", "it has another inode than the file that was mapped" },
	[MISFIT_REPLACED] = { "replaced",
			      "the mapped file was replaced before the recording ended" },
	[MISFIT_SEVERAL] = { "several", "another file or process would fit just as well" },
	[MISFIT_KERNEL] = { "kernel",
			    "its kernel has another start, size or build-id than the recorded one" },
	[MISFIT_BOOT] = { "boot",
			  "it is of another boot, and nothing shows it to be the same build" },
	[MISFIT_HIDDEN] = { "hidden", "the recording hides where it was loaded" },
	[MISFIT_OLDER] = { "older", "it was last written before the process began" },
	[MISFIT_ELSEWHERE] = { "elsewhere", "its code lies where the process had none" },
	[MISFIT_CLOCK] = { "clock", "its times lie outside the life of the process" },
	[MISFIT_REUSED] = { "reused",
			    "it has several functions at one address, and does not say when "
			    "each was there" },
	[MISFIT_CUT] = { "cut", "it may be cut short" },
};

const char *misfit_name(enum misfit misfit)
{
	return misfits[misfit].name;
}

enum misfit misfit_named(const char *name)
{
	enum misfit misfit = MISFIT_COUNT;

	while (--misfit && strcmp(name, misfits[misfit].name) != 0)
		;
	return misfit;
}

const char *misfit_explanation(enum misfit misfit)
{
	return misfits[misfit].explanation;
}
