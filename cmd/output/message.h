/* Remarks on stderr, one line each. Names from a recording are safe to put in them. */
#pragma once

#include "cmd/output/output.h"

/* "ptdecode: TEXT", even with --quiet. */
void message_print(const char *format, ...) PRINTF_LIKE(1, 2);
/* "ptdecode: warning: TEXT", unless --quiet was given. */
void message_warn(const struct output *out, const char *format, ...) PRINTF_LIKE(2, 3);
