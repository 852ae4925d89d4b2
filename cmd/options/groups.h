/* The options that mean the same in every command that has them, and that the library lacks. */
#pragma once

#include "decoder/format/rows.h"
#include "decoder/query/options.h"

/* As search_group, for a program: it may change its environment, and end when memory runs out. */
extern const struct option_group binaries_group;

/* Fills a struct format_options. */
extern const struct option_group format_group;
/* An enum weight that a profile can be ranked by. */
option_setter option_set_ranking;
