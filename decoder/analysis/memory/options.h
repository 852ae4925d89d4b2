/* The --sort of loads and stores, for the command line and the library. */
#pragma once

#include "base/options/parser.h"

/* Fills a struct sort_order. */
extern const struct option_group access_sort_group;
