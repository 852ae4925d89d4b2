/* What a terminal can do, and how big it is. */
#pragma once

#include "base/compiler.h"

#define TERMINAL_ERASE_LINE "\r\033[K"

struct terminal {
	unsigned columns, rows; /* 0 if it is no terminal */
	bool colour;
};

struct terminal terminal_of(int fd);
/* Whether `fd` is a terminal that understands escape sequences. */
bool terminal_is_capable(int fd);

/* The escape sequence of each style. */
extern const char *const terminal_styles[];
