/* Setters for the usual kinds of option value. Each comment gives the type of the field. */
#pragma once

#include "base/options/parser.h"

/* The strings are borrowed. */
struct string_list {
	VECTOR_OF(const char *);
};

option_setter option_set_true;	   /* bool */
option_setter option_ignore;	   /* none: for what is accepted only because perf accepts it */
option_setter option_set_string;   /* const char *; "" if an optional value is left out */
option_setter option_set_number;   /* uint64_t, in decimal */
option_setter option_set_positive; /* uint64_t, in decimal, not 0 */
option_setter option_set_percent;  /* double, from 0 to 100, with or without "%" */
option_setter option_set_duration; /* uint64_t nanoseconds, from "1.5us"; also ns, ms and s */
option_setter option_set_size;	   /* uint64_t bytes, not 0, from "4096", "64K", "1.5M" or "2G" */
option_setter option_add_string;   /* struct string_list */

/* For a setter with another range than option_set_percent's. */
bool option_read_percent(const char *value, double *percent);

/* These refuse a path that does not exist. */
option_setter option_set_file;		 /* const char * */
option_setter option_set_folder;	 /* const char * */
option_setter option_add_folder;	 /* struct string_list */
option_setter option_add_file_or_folder; /* struct string_list */
