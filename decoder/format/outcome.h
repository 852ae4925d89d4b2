/* How the making of a result ended, for those that are given even if their trace is of no use. */
#pragma once

enum outcome {
	OUTCOME_DONE,
	OUTCOME_UNDECODED, /* given, but with no instruction of the trace; `err` says why */
	OUTCOME_FAILED,	   /* `err` says why, unless it is the writer that has failed */
};
