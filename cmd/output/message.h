/* Remarks on stderr, one line each. Names from a recording are safe to put in them. */
#pragma once

#include "base/compiler.h"

/* "ptdecode: TEXT", even with --quiet. */
void message_print(const char *format, ...) PRINTF_LIKE(1, 2);
