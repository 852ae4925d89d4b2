/* The few lines that `record` prints about the recording that it has made. */
#pragma once

#include "cmd/record/file.h"
#include "cmd/record/run.h"

/* Judges the recording, packs it if it is to be a bundle, and says what to type next. */
bool record_conclude(const struct record_file *file, const struct record_settings *settings,
		     const struct plan *plan, bool quiet, struct error *err);
