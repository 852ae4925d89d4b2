#include "decoder/samples/name_pattern.h"

#include <fnmatch.h>

#include "base/cleanup.h"
#include "base/map.h"
#include "base/string.h"
#include "decoder/image/symbols/function.h"
#include "decoder/image/symbols/name_syntax.h"
#include "decoder/image/symbols/suffix.h"
#include "decoder/image/symbols/symbol.h"

#define HEX_DIGITS "0123456789abcdef"

static bool path_fits(const struct name_path *typed, size_t from, struct span name, unsigned depth);

static bool name_fits(struct span typed, struct span name, unsigned depth)
{
	struct name_path path = name_path(typed);

	return span_equal(typed, name) || path_fits(&path, 0, name, depth);
}

/* Where the "const*" or the "&" after a type begins. */
static const char *find_qualifiers(struct span type)
{
	const char *end = type.end;

	for (;;)
		if (end > type.at && strchr("*& ", end[-1]))
			end--;
		else if (end - type.at > 5 && starts_with(end - 5, "const") &&
			 !is_identifier_char(end[-6]))
			end -= 5;
		else
			return end;
}

static bool type_fits(struct span typed, struct span type, unsigned depth)
{
	struct span wanted = { find_qualifiers(typed), typed.end };
	struct span found = { find_qualifiers(type), type.end };

	typed.end = wanted.at;
	type.end = found.at;
	wanted.at += *wanted.at == ' ';
	found.at += *found.at == ' ';
	return span_equal(wanted, found) && name_fits(typed, type, depth);
}

/* The last arguments of a template may be left out, and "..." or "*" stands for any. */
static bool arguments_fit(struct span typed, struct span name, bool needs_all, unsigned depth)
{
	while (typed.at < typed.end) {
		struct span argument = name_take_until(&typed, ",");
		bool is_any = span_is(argument, "...") || span_is(argument, "*");

		if (is_any && typed.at == typed.end)
			return true;
		if (name.at == name.end)
			return false;

		struct span other = name_take_until(&name, ",");

		if (!is_any && !type_fits(argument, other, depth + 1))
			return false;
	}
	return !needs_all || name.at == name.end;
}

static bool part_fits(struct span typed, struct span part, unsigned depth)
{
	if (*typed.at == '<' && *part.at == '<') {
		struct implementation wanted = name_implementation(typed);
		struct implementation found = name_implementation(part);

		return name_fits(wanted.type, found.type, depth + 1) &&
		       (wanted.trait.at == wanted.trait.end ||
			name_fits(wanted.trait, found.trait, depth + 1));
	}

	struct span typed_base = name_base(typed), base = name_base(part);
	struct span wanted = name_inside((struct span){ typed_base.end, typed.end });
	struct span found = name_inside((struct span){ base.end, part.end });

	return span_equal(typed_base, base) &&
	       (!wanted.at || (found.at && arguments_fit(wanted, found, false, depth)));
}

/* Whether the name ends in the parts of `typed`, without the first `from` of them. */
static bool path_fits(const struct name_path *typed, size_t from, struct span name, unsigned depth)
{
	if (depth > DEEPEST_ARGUMENTS)
		return false;

	struct name_path path = name_path(name);
	size_t next = from;

	for (struct span *part = path.parts; part < path.parts + path.count && next < typed->count;
	     part++) {
		if (part_fits(typed->parts[next], *part, depth)) {
			next++;
		} else if (*part->at == '<') {
			struct implementation found = name_implementation(*part);

			return path_fits(typed, next, found.type, depth + 1) ||
			       path_fits(typed, next, found.trait, depth + 1);
		} else if (!span_is(*part, "(anonymous namespace)")) {
			return false;
		}
	}
	return next == typed->count;
}

/* With "const" after its type, as the demangler has it, and only the spaces that are needed. */
static void add_normalised(struct text *text, struct span name, unsigned depth)
{
	const char *const_goes = NULL;

	for (const char *at = name.at, *next; at <= name.end; at = next) {
		char last = text->length ? text->data[text->length - 1] : ',';

		if (const_goes && (at == name.end || strchr("*&,", *at))) {
			text_add(text, is_identifier_char(last) ? " const" : "const");
			const_goes = NULL;
		}
		if (at == name.end)
			break;
		next = name_skip_item(at, name.end);

		struct span item = { at, next };

		if (*at == ' ' || *at == '\t')
			continue;
		if (span_is(item, "const") && strchr(",(<", last)) {
			const_goes = at;
		} else if (next - at > 1 && strchr("<([{", *at) && depth < DEEPEST_ARGUMENTS) {
			/* Or "operator< <int>" would become another operator. */
			if (*at == '<' && last == '<' && at > name.at)
				text_add_char(text, ' ');
			text_add_char(text, *at);
			add_normalised(text, (struct span){ at + 1, next - 1 }, depth + 1);
			text_add_char(text, next[-1]);
		} else if (span_is(item, "as") || span_is(item, "for")) {
			text_printf(text, " %.*s ", (int)span_length(item), at);
		} else {
			if (is_identifier_char(last) && is_identifier_char(*at))
				text_add_char(text, ' ');
			for (; at < next; at++)
				if (*at != ' ')
					text_add_char(text, *at);
		}
	}
}

static const char *keep(struct text *text, struct arena *arena)
{
	const char *string = text_string(text);

	return text->failed ? NULL : arena_strdup(arena, string);
}

static const char *normalised(struct span name, bool tidies, struct arena *arena)
{
	AUTO(text_deinit) struct text tidied = { 0 };
	AUTO(text_deinit) struct text text = { 0 };

	if (tidies) {
		text_add_bytes(&text, name.at, span_length(name));
		name_add_tidied(&tidied, text_string(&text));
		name = span_of(text_string(&tidied));
		text_clear(&text);
	}
	add_normalised(&text, name, 0);
	return tidied.failed ? NULL : keep(&text, arena);
}

const char *name_key(const char *name, struct arena *arena)
{
	struct span key = name_base(name_path(span_of(name)).parts[0]);

	return arena_strndup(arena, key.at, span_length(key));
}

static bool set_names(struct name_parts *parts, struct span path, struct span parameters,
		      struct arena *arena)
{
	if (!(parts->path = normalised(path, true, arena)) ||
	    !(parts->untidied = normalised(path, false, arena)) ||
	    !(parts->parameters = normalised(parameters, true, arena)))
		return false;
	if (string_equal(parts->path, parts->untidied))
		parts->untidied = "";
	return (parts->key = name_key(parts->path, arena));
}

bool name_parts_init(struct name_parts *parts, const char *name, const char *linkage_name,
		     const char *suffix, struct arena *arena)
{
	AUTO_FREE char *parameters = symbol_parameters(linkage_name);

	*parts = (struct name_parts){ .hash = symbol_find_hash(linkage_name) ?: "",
				      .suffix = suffix };
	return set_names(parts, span_of(name), span_of(parameters ?: ""), arena);
}

/* Takes "::h" and a whole hash, or "#" and the start of one, off the end of a name. */
static struct span take_hash(struct span *name)
{
	const char *digits = name->end;

	while (digits > name->at && strchr(HEX_DIGITS, digits[-1]))
		digits--;

	struct span hash = { digits, name->end };
	const char *mark = span_length(hash) == RUST_HASH_DIGITS ? "::h" : "#";

	if (!span_length(hash) || (size_t)(digits - name->at) <= strlen(mark) ||
	    !starts_with(digits - strlen(mark), mark))
		return span_of("");
	name->end = digits - strlen(mark);
	return hash;
}

/* Wildcards lie in no brackets, and are no part of an operator's name. */
static bool make_glob(struct name_pattern *pattern, struct arena *arena)
{
	AUTO(text_deinit) struct text glob = { 0 };
	struct span path = span_of(pattern->parts.path);
	bool has_wildcard = false;

	/* Such as "[unknown]". */
	if (*path.at == '[' && name_skip_item(path.at, path.end) == path.end)
		return true;
	for (const char *at = path.at, *next; at < path.end; at = next) {
		bool is_wildcard = strchr("*?[", *at),
		     follows_wildcard = at > path.at && at[-1] == '*';

		next = name_skip_item(at, path.end);
		if (follows_wildcard && span_is((struct span){ at, next }, "operator*"))
			next--;
		has_wildcard |= is_wildcard;
		for (const char *each = at; each < next; each++) {
			/* Of a template's arguments, a lone star stands for any. */
			bool is_any = each > at && *each == '*' && strchr("<,", each[-1]);

			if (!is_wildcard && !is_any && strchr("*?[\\", *each))
				text_add_char(&glob, '\\');
			text_add_char(&glob, *each);
		}
	}
	return !has_wildcard || (pattern->glob = keep(&glob, arena));
}

/* A name may be pasted with what a table says after it. */
static const char *without_notes(const char *typed, struct arena *arena)
{
	static const char *const notes[] = { " (after ", " (inlined", UNCERTAIN_MARK };
	size_t length = strlen(typed);

	for (size_t i = 0; i < ARRAY_SIZE(notes); i++)
		if (strstr(typed, notes[i]))
			length = MIN(length, (size_t)(strstr(typed, notes[i]) - typed));
	while (length && typed[length - 1] == ' ')
		length--;
	return arena_strndup(arena, typed, length);
}

bool name_pattern_init(struct name_pattern *pattern, const char *typed, struct arena *arena)
{
	if (!(typed = without_notes(typed, arena)))
		return false;

	struct span path = { typed,
			     strstr(typed, PLT_SUFFIX) ?: typed + suffix_stem_length(typed) };

	*pattern = (struct name_pattern){ .parts.suffix = arena_strdup(arena, path.end) };

	struct span hash = take_hash(&path);
	struct span parameters = { name_find_parameters(path.at, path.end), path.end };

	path.end = parameters.at;
	pattern->parts.hash = arena_strndup(arena, hash.at, span_length(hash));
	if (!pattern->parts.suffix || !pattern->parts.hash ||
	    !set_names(&pattern->parts, path, parameters, arena))
		return false;
	if (string_equal(pattern->parts.parameters, "(void)"))
		pattern->parts.parameters = "()";
	return make_glob(pattern, arena);
}

/* Adds a scope as a glob sees it: "Type" for Rust's "<Type<T> as Trait>". */
static void add_bare(struct text *text, struct span part, unsigned depth)
{
	if (*part.at != '<' || depth > DEEPEST_ARGUMENTS) {
		struct span base = name_base(part);

		text_add_bytes(text, base.at, span_length(base));
		return;
	}

	struct name_path type = name_path(name_implementation(part).type);

	for (size_t i = type.count; i--; text_add(text, i ? "::" : ""))
		add_bare(text, type.parts[i], depth + 1);
}

/*
 * Without template arguments, or "*alloc*" would fit all that has an allocator. A glob with a scope
 * may begin at any scope; one without fits the whole name or its last part.
 */
static bool glob_fits(const char *glob, const char *name, struct arena *scratch, bool *fits)
{
	AUTO(text_deinit) struct text text = { 0 };
	struct name_path path = name_path(span_of(name));

	for (size_t i = path.count; i--;) {
		add_bare(&text, path.parts[i], 0);
		if (i)
			text_add_bytes(&text, path.parts[i].end,
				       (size_t)(path.parts[i - 1].at - path.parts[i].end));
	}

	const char *seen = strpbrk(glob, "<(") ? name : keep(&text, scratch);

	if (!seen)
		return false;
	path = name_path(span_of(seen));
	*fits = fnmatch(glob, seen, 0) == 0;
	for (size_t i = 0; i < (strpbrk(glob, ":./") ? path.count : 1); i++)
		*fits |= fnmatch(glob, path.parts[i].at, 0) == 0;
	return true;
}

static enum name_fit parameters_fit(const char *typed, const char *parameters)
{
	if (!*typed || string_equal(typed, parameters))
		return FIT_EXACT;

	struct span wanted = name_inside(span_of(typed)), found = name_inside(span_of(parameters));

	return wanted.at && found.at && arguments_fit(wanted, found, true, 0) &&
			       (!wanted.end[1] || string_equal(wanted.end, found.end))
		       ? FIT_LOOSE
		       : FIT_NONE;
}

/* A copy or a part is the function itself. A stub is not, but a glob goes by the name alone. */
static bool suffix_fits(const struct name_pattern *pattern, const char *suffix)
{
	const char *typed = pattern->parts.suffix, *found = strstr(suffix, typed);

	if (!*typed)
		return pattern->glob || !string_equal(suffix, PLT_SUFFIX);
	return found && strchr(".", found[strlen(typed)]);
}

bool name_pattern_fit(const struct name_pattern *pattern, const struct name_parts *name,
		      struct arena *scratch, enum name_fit *fit)
{
	const struct name_parts *typed = &pattern->parts;
	struct span path = span_of(typed->path);

	*fit = starts_with(name->hash, typed->hash) && suffix_fits(pattern, name->suffix)
		       ? parameters_fit(typed->parameters, name->parameters)
		       : FIT_NONE;
	if (!*fit || string_equal(typed->path, name->path))
		return true;

	/* "::parse" is in no scope. */
	if (starts_with(typed->path, "::")) {
		path.at += 2;
		if (name_path(path).count != name_path(span_of(name->path)).count)
			*fit = FIT_NONE;
	}

	bool fits = name_fits(path, span_of(name->path), 0) ||
		    (*name->untidied && name_fits(path, span_of(name->untidied), 0));

	if (!fits && pattern->glob && !glob_fits(pattern->glob, name->path, scratch, &fits))
		return false;
	*fit = fits ? MIN(*fit, FIT_LOOSE) : FIT_NONE;
	return true;
}
