#include "cmd/handed.h"

const char *handed_path(const struct handed_options *handed)
{
	return handed->checked.input.raw_pt ? NULL : input_path(&handed->checked.input);
}

struct ptd_option *handed_opening(const struct handed_options *handed)
{
	struct ptd_option *list = calloc(handed->opening.count + 1, sizeof(*list)), *next = list;

	/* The file is in the path, and the servers of --debuginfod are in the environment. */
	vector_for_each(given, &handed->opening)
		if (list && strcmp(given->name, "input") != 0)
			*next++ = (struct ptd_option){
				given->name, strcmp(given->name, "debuginfod") ? given->value : NULL
			};
	return list;
}
