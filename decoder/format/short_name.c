#include "decoder/format/short_name.h"

#include <stdlib.h>

#include "base/string.h"
#include "decoder/image/symbols/suffix.h"

struct form {
	unsigned argument_levels; /* deeper ones become "<...>" */
	unsigned parts;		  /* of the path */
	bool drops_inner_scopes;  /* those within brackets */
	bool drops_brackets;	  /* of template arguments, and of Rust's "<Type as Trait>" */
	bool drops_parameters;
};

static const struct form forms[GREATEST_BREVITY + 1] = {
	{ DEEPEST_ARGUMENTS, MOST_SCOPES },
	{ 2, MOST_SCOPES },
	{ 1, MOST_SCOPES },
	{ 1, MOST_SCOPES, true },
	{ 0, MOST_SCOPES, true },
	{ 0, 3, true },
	{ 0, 2, true },
	{ 0, 2, true, true },
	{ 0, 1, true, true },
	{ 0, 1, true, true, true },
};

struct place {
	unsigned brackets, argument_level;
};

static void add_items(struct text *text, struct span span, const struct form *form,
		      struct place place);

/* `is_argument_list` if they follow a name, and are no parameters. */
static void add_brackets(struct text *text, struct span item, bool is_argument_list,
			 const struct form *form, struct place place)
{
	struct span inside = name_inside(item);
	bool hides = is_argument_list ? place.argument_level++ >= form->argument_levels
				      : *item.at == '(' && form->drops_parameters;

	if (*item.at == '<' && form->drops_brackets && is_argument_list)
		return;
	/* "<*mut T>::add" needs its brackets. */
	if (*item.at == '<' && form->drops_brackets &&
	    is_identifier_char(*name_implementation(item).type.at)) {
		place.brackets++;
		add_items(text, name_implementation(item).type, form, place);
		return;
	}
	text_add_char(text, *item.at);
	if ((hides && span_length(inside) > strlen("...")) || ++place.brackets > DEEPEST_ARGUMENTS)
		text_add(text, "...");
	else
		add_items(text, inside, form, place);
	text_add_char(text, *inside.end);
}

static void add_items(struct text *text, struct span span, const struct form *form,
		      struct place place)
{
	size_t path_start = text->length;

	for (const char *at = span.at, *next; at < span.end; at = next) {
		bool is_turbofish = starts_with(at, "::<") && !starts_with(at, "::<impl ");

		if (is_turbofish && at + 2 < span.end) {
			text_add(text, form->drops_brackets ? "" : "::");
			at += 2;
		}
		next = name_skip_item(at, span.end);
		if (next - at > 1 && strchr("<([{", *at) && place.brackets <= DEEPEST_ARGUMENTS) {
			bool follows_name = at > span.at && (is_turbofish || at[-1] != ':');

			add_brackets(text, (struct span){ at, next },
				     follows_name && strchr("<[", *at), form, place);
		} else if (place.brackets && form->drops_inner_scopes && starts_with(at, "::") &&
			   at[2] != '{' && at + 2 < span.end) {
			text->length = path_start;
			next = at + 2;
		} else {
			text_add_bytes(text, at, (size_t)(next - at));
			if (!is_identifier_char(*at) && *at != ':')
				path_start = text->length;
		}
	}
}

/* The dots of ".isra.0" and of "@GLIBC_2.34" part no scopes. */
static struct span without_suffix(struct span name)
{
	char *whole = strndup(name.at, span_length(name));

	if (whole)
		name.end = name.at + MIN(suffix_stem_length(whole), strcspn(whole, "@"));
	free(whole);
	return name;
}

void short_name_add(struct text *text, struct span name, unsigned brevity)
{
	const struct form *form = &forms[brevity];
	struct name_path path = name_path(without_suffix(name));
	size_t parts = form->parts;

	/* A closure is no name, and neither is a lambda's "operator()". */
	for (size_t i = 0; i < MIN(parts, path.count); i++)
		parts += *path.parts[i].at == '{' || starts_with(path.parts[i].at, "operator()");
	if (parts < path.count)
		name.at = path.parts[parts - 1].at;
	add_items(text, name, form, (struct place){ 0 });
}
