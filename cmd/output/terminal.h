/* What a terminal can do, and how big it is. */
#pragma once

#include "base/text.h"

#define TERMINAL_ERASE_LINE "\r\033[K"

struct terminal {
	unsigned columns, rows; /* 0 if it is no terminal */
	bool colour;
};

struct terminal terminal_of(int fd);
/* Whether `fd` is a terminal that understands escape sequences. */
bool terminal_is_capable(int fd);

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_RED, STYLE_GREEN, STYLE_YELLOW, STYLE_CYAN };

/* Sets the style of the text that follows, until STYLE_PLAIN. Adds nothing without colour. */
void terminal_add_style(const struct terminal *terminal, struct text *text, enum style style);
