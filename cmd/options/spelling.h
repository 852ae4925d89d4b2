/* Options written back as a command line, so that a saved result can say how it was made. */
#pragma once

#include "base/text.h"
#include "decoder/filter.h"

/* Adds "--pid 7 --dsos a,b", or nothing for a filter that lets everything pass. */
void filter_spell(const struct filter *filter, struct text *text);
