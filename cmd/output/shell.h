/* Command lines that are printed for the user to type. */
#pragma once

#include "base/text.h"

/* Adds a word, quoted if a shell would otherwise change it. */
void shell_add_word(struct text *text, const char *word);
