#include "cmd/browse/selection.h"

#include "cmd/output/shell.h"

static const char *const names[CHOICE_COUNT] = {
	"pid",	  "tid", "cpu",	   "comms",    "dsos",	  "time",    "event",	  "sort",
	"weight", "by",	 "inline", "children", "callers", "callees", "recursion",
};

enum choice choice_named(const char *name)
{
	enum choice choice = 0;

	while (choice < CHOICE_COUNT && strcmp(names[choice], name) != 0)
		choice++;
	return choice;
}

static bool has_word(const char *list, const char *word, const char *separator)
{
	for (size_t length; *list; list += length + strspn(list + length, separator)) {
		length = strcspn(list, separator);
		if (length == strlen(word) && strncmp(list, word, length) == 0)
			return true;
	}
	return false;
}

bool options_include(const char *options, enum choice choice)
{
	return has_word(options, names[choice], " ");
}

bool selection_has(const struct selection *selection, enum choice choice, const char *value)
{
	return selection->chosen[choice] && strcmp(selection->chosen[choice], value) == 0;
}

bool selection_sorts_by(const struct selection *selection, const char *key)
{
	const char *keys = selection->chosen[CHOICE_SORT] ?: "dso,symbol";

	return has_word(keys, key, ", ") ||
	       (strcmp(key, "symbol") == 0 && has_word(keys, "sym", ", "));
}

static bool is_replaced(const struct selection *selection, const char *name)
{
	enum choice choice = choice_named(name);

	return (choice < CHOICE_COUNT && selection->chosen[choice]) ||
	       (selection->role && strcmp(name, selection->role) == 0);
}

static void for_each_taken(const struct selection *selection, const char *taken,
			   void (*use)(void *context, struct ptd_option option), void *context)
{
	for (const struct ptd_option *option = selection->given; option->name; option++)
		if (has_word(taken, option->name, " ") && !is_replaced(selection, option->name))
			use(context, *option);
	for (enum choice choice = 0; choice < CHOICE_COUNT; choice++) {
		const char *value = selection->chosen[choice];

		if (value && options_include(taken, choice))
			use(context, (struct ptd_option){ names[choice], *value ? value : NULL });
	}
}

static void set_option(void *query, struct ptd_option option)
{
	ptd_query_set(query, option.name, option.value);
}

void selection_apply(const struct selection *selection, const char *taken, ptd_query *query)
{
	for_each_taken(selection, taken, set_option, query);
	if (selection->role)
		ptd_query_function(query, selection->role, selection->subject.function);
}

static void add_option(void *command, struct ptd_option option)
{
	command_add_option(command, option);
}

void selection_add_words(const struct selection *selection, const char *taken, struct text *command)
{
	for_each_taken(selection, taken, add_option, command);
	if (!selection->role)
		return;
	command_add_option(command,
			   (struct ptd_option){ selection->role, selection->subject.label });
	if (selection->subject.is_inlined &&
	    !(selection->chosen[CHOICE_INLINE] && options_include(taken, CHOICE_INLINE)))
		text_add(command, " --inline");
}

void command_add_option(struct text *command, struct ptd_option option)
{
	text_printf(command, " --%s", option.name);
	if (option.value)
		shell_add_word(command, option.value);
}
