#include "base/options/parser.h"

#include "base/options/suggest.h"

const struct option_row no_option_rows[] = { { 0 } };

struct parser {
	const struct option_use *uses;
	char *settings;
	char *const *rest; /* the arguments not yet read */
	bool options_ended;
};

bool option_is_offered(const struct option_use *use, const struct option_row *row)
{
	for (const char *word = use->without; word && *word; word += strspn(word, " ")) {
		size_t length = strcspn(word, " ");

		if (length == strlen(row->name) && strncmp(word, row->name, length) == 0)
			return false;
		word += length;
	}
	return true;
}

static struct given_options *given_options_of(const struct option_use *use, char *settings)
{
	return (void *)(settings + use->offset + use->given_after);
}

/* `attached` is the value that came in the same argument, if any. */
static bool apply(struct parser *parser, const struct option_use *use, const struct option_row *row,
		  const char *attached, struct error *err)
{
	const char *value = attached;

	if (!row->value && value)
		return error_set(err, ERROR_ARGUMENT, "--%s takes no value", row->name);
	if (row->value && row->value[0] != '[' && !value) {
		if (!*parser->rest)
			return error_set(err, ERROR_ARGUMENT, "--%s needs a value: --%s %s",
					 row->name, row->name, row->value);
		value = *parser->rest++;
	}
	if (use->given_after && !vector_push(given_options_of(use, parser->settings),
					     (struct given_option){ row->name, value }))
		return error_no_memory(err);
	return row->set(parser->settings + use->offset + row->offset, value, err) ||
	       error_wrap(err, "--%s", row->name);
}

static bool apply_named(struct parser *parser, const char *name, size_t length,
			const char *attached, struct error *err)
{
	struct suggestion suggestion = suggestion_for(name, length);

	for_each_option(use, row, parser->uses) {
		if (!option_is_offered(use, row))
			continue;
		if (strlen(row->name) == length && strncmp(row->name, name, length) == 0)
			return apply(parser, use, row, attached, err);
		suggestion_consider(&suggestion, row->name);
	}
	if (suggestion.best)
		return error_set(err, ERROR_ARGUMENT, "unknown option --%.*s; did you mean --%s?",
				 (int)length, name, suggestion.best);
	return error_set(err, ERROR_ARGUMENT, "unknown option --%.*s", (int)length, name);
}

static bool parse_name(struct parser *parser, const char *name, struct error *err)
{
	size_t length = strcspn(name, "=");

	return apply_named(parser, name, length, name[length] ? name + length + 1 : NULL, err);
}

/* Reads the first of `*letters`, and the others too if they are its value. */
static bool parse_letter(struct parser *parser, const char **letters, struct error *err)
{
	char letter = *(*letters)++;

	for_each_option(use, row, parser->uses) {
		if (row->letter != letter || !option_is_offered(use, row))
			continue;

		const char *attached = row->value && **letters ? *letters : NULL;

		if (attached)
			*letters = "";
		return apply(parser, use, row, attached, err);
	}
	return error_set(err, ERROR_ARGUMENT, "unknown option -%c", letter);
}

static bool parse_letters(struct parser *parser, const char *letters, struct error *err)
{
	/* -json would otherwise be -j with the value "son". */
	for_each_option(use, row, parser->uses)
		if (strlen(letters) > 2 && strcmp(letters, row->name) == 0 &&
		    option_is_offered(use, row))
			return error_set(err, ERROR_ARGUMENT,
					 "unknown option -%s; did you mean --%s?", letters,
					 letters);
	while (*letters)
		if (!parse_letter(parser, &letters, err))
			return false;
	return true;
}

static bool parse_operand(struct parser *parser, const char *operand, struct error *err)
{
	for (const struct option_use *use = parser->uses; use->group; use++) {
		if (!use->group->add_operand)
			continue;
		parser->options_ended |= use->group->operand_ends_options;
		return use->group->add_operand(parser->settings + use->offset, operand, err);
	}
	return error_set(err, ERROR_ARGUMENT, "unexpected argument '%s'", operand);
}

bool options_parse(const struct option_use *uses, void *settings, char *const *arguments,
		   struct error *err)
{
	struct parser parser = { uses, settings, arguments };
	bool ok = true;

	while (ok && *parser.rest) {
		const char *argument = *parser.rest++;

		if (parser.options_ended || argument[0] != '-' || !argument[1])
			ok = parse_operand(&parser, argument, err);
		else if (argument[1] != '-')
			ok = parse_letters(&parser, argument + 1, err);
		else if (argument[2])
			ok = parse_name(&parser, argument + 2, err);
		else
			parser.options_ended = true;
	}
	return ok;
}

bool options_set(const struct option_use *uses, void *settings, const char *name, const char *value,
		 struct error *err)
{
	struct parser parser = { uses, settings, (char *[]){ NULL } };

	return apply_named(&parser, name, strlen(name), value, err);
}

bool options_finish(const struct option_use *uses, void *settings, struct error *err)
{
	for (const struct option_use *use = uses; use->group; use++)
		if (use->group->finish && !use->group->finish((char *)settings + use->offset, err))
			return false;
	return true;
}

void options_deinit(const struct option_use *uses, void *settings)
{
	for (const struct option_use *use = uses; use->group; use++) {
		if (use->group->deinit)
			use->group->deinit((char *)settings + use->offset);
		if (use->given_after)
			vector_deinit(given_options_of(use, settings));
	}
}
