/*
 * Command lines, read by tables. One row describes an option to both the parser and the help.
 *
 * Rows come in groups, each of which fills a plain struct. A command embeds those structs in its
 * settings and lists the groups with their offsets. The parser takes --name=V, --name V, -xV, -x V,
 * bundled letters, operands among the options, and "--". Long names cannot be abbreviated.
 */
#pragma once

#include "base/error.h"
#include "base/vector.h"

/* Stores `value`, which is NULL if none was given and outlives the settings. */
typedef bool option_setter(void *field, const char *value, struct error *err);

struct option_row {
	const char *name;
	char letter; /* or 0 */
	/*
	 * "FILE"; in brackets, "[=X]", if it is optional and so must be attached; NULL for a flag
	 */
	const char *value;
	option_setter *set;
	size_t offset;	  /* of the field in the group's struct */
	const char *help; /* NULL keeps the option out of the help */
};

/* For a group that only takes operands. */
extern const struct option_row no_option_rows[];

struct option_group {
	const char *title;	       /* groups with the same title share a section of the help */
	const struct option_row *rows; /* ended by a zeroed row */
	/* The rest are optional, and get the group's struct, which starts zeroed. */
	option_setter *add_operand;
	bool (*finish)(void *values, struct error *err); /* fills in defaults, finds conflicts */
	void (*deinit)(void *values);
	bool operand_ends_options; /* the operands are another program's command line */
};

/* An option as it was given, by its long name. `value` is NULL if it had none. */
struct given_option {
	const char *name, *value;
};

struct given_options {
	VECTOR_OF(struct given_option);
};

/* Lists of these end with a zeroed one. Where two rows have the same letter, the first has it. */
struct option_use {
	const struct option_group *group;
	size_t offset;	     /* of the group's struct in the settings */
	const char *without; /* names of rows that this command lacks, separated by spaces */
	/* Unless 0, how far after the group's struct a struct given_options lists its options. */
	size_t given_after;
};

bool options_parse(const struct option_use *uses, void *settings, char *const *arguments,
		   struct error *err);
/* Sets one option by its long name. `value` is NULL if it has none. */
bool options_set(const struct option_use *uses, void *settings, const char *name, const char *value,
		 struct error *err);
/* Apart from parsing, so that --help works on a command line that is incomplete. */
bool options_finish(const struct option_use *uses, void *settings, struct error *err);
void options_deinit(const struct option_use *uses, void *settings);

bool option_is_offered(const struct option_use *use, const struct option_row *row);

#define for_each_option(use, row, uses)                                \
	for (const struct option_use *use = (uses); use->group; use++) \
		for (const struct option_row *row = use->group->rows; row->name; row++)
