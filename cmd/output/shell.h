/* Command lines that are printed for the user to type. */
#pragma once

#include "base/text.h"

/* Adds a space and harmless text, from which a shell gets the same bytes back. */
void shell_add_word(struct text *line, const char *word);
