/*
 * Where a recording has no build-id for a binary, other evidence can still show that the file at
 * hand is not the one that ran. The lack of such evidence proves nothing.
 */
#pragma once

#include "decoder/analysis/binary_uses.h"
#include "decoder/session.h"

/* The name in JSON, such as "mapping". */
const char *misfit_name(enum misfit misfit);
/* As a clause: "the trace does not fit its code". */
const char *misfit_explanation(enum misfit misfit);

/* Sets the `misfit` of those that are unverified. Running out of memory is noted in `uses`. */
void misfits_find(struct binary_uses *uses, const struct session *session,
		  const struct trace_quality *trace);
