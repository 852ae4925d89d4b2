/* Puts a finding in the terms of the source: inlined functions and lines. */
#pragma once

#include "decoder/analysis/latency/findings.h"

/* The subject then stands for its whole function. */
void cause_forget_line(struct cause *cause);
/* Sets the frames, the subject and the branch, reusing the frames' memory. False if that ran out.
 */
bool cause_set_frames(struct cause *cause, const struct call_finding *finding,
		      const struct cause_options *options);
