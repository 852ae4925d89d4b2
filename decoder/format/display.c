#include "decoder/format/display.h"

#include "base/cleanup.h"
#include "base/utf8.h"
#include "decoder/format/short_name.h"

#define ELLIPSIS "..."
enum { ELLIPSIS_WIDTH = 3 };

struct character_range {
	uint32_t first, last;
};

/* Controls, line separators, and the marks that change the direction of writing. */
static const struct character_range harmful[] = {
	{ 0x00, 0x1f },	    { 0x7f, 0x9f },	{ 0x61c, 0x61c },
	{ 0x200e, 0x200f }, { 0x2028, 0x202e }, { 0x2066, 0x2069 },
};

/* The main blocks of combining marks and of East Asian wide characters. */
static const struct character_range zero_width[] = {
	{ 0x300, 0x36f },   { 0x1ab0, 0x1aff }, { 0x1dc0, 0x1dff }, { 0x200b, 0x200d },
	{ 0x20d0, 0x20ff }, { 0x3099, 0x309a }, { 0xfe00, 0xfe0f }, { 0xfe20, 0xfe2f },
};
static const struct character_range double_width[] = {
	{ 0x1100, 0x115f },   { 0x2e80, 0xa4cf },   { 0xac00, 0xd7a3 },	  { 0xf900, 0xfaff },
	{ 0xfe30, 0xfe6f },   { 0xff01, 0xff60 },   { 0xffe0, 0xffe6 },	  { 0x1f300, 0x1f64f },
	{ 0x1f680, 0x1f6ff }, { 0x1f900, 0x1faff }, { 0x20000, 0x3fffd },
};

static bool is_among(uint32_t character, const struct character_range *ranges, size_t count)
{
	for (size_t i = 0; i < count && character >= ranges[i].first; i++)
		if (character <= ranges[i].last)
			return true;
	return false;
}

/* No size is needed: a terminator is no continuation byte, so decoding stops there. */
static size_t decode(const char *string, uint32_t *character)
{
	return utf8_decode(string, SIZE_MAX, character);
}

void display_add(struct text *text, const char *name)
{
	while (*name) {
		size_t length = 0;
		uint32_t character;

		while (name[length] >= ' ' && name[length] <= '~')
			length++;
		if (!length) {
			length = decode(name, &character);
			if (is_among(character, harmful, ARRAY_SIZE(harmful)))
				length = 0;
		}
		text_add_bytes(text, name, length);
		name += length;
		if (!length) {
			text_add(text, "\\x");
			text_add_hex(text, (uint8_t)*name++, 2, '0');
		}
	}
}

/* Steps over one character and returns its width. */
static size_t take_character(const char **string)
{
	uint32_t character;
	size_t length = decode(*string, &character);

	*string += length ? length : 1;
	if (is_among(character, zero_width, ARRAY_SIZE(zero_width)))
		return 0;
	return is_among(character, double_width, ARRAY_SIZE(double_width)) ? 2 : 1;
}

size_t display_width(const char *string)
{
	size_t width = 0;

	while (*string)
		width += take_character(&string);
	return width;
}

static void add_head(struct text *text, const char *string, size_t width)
{
	const char *end = string, *next = string;

	for (size_t used = 0; *next && (used += take_character(&next)) <= width;)
		end = next;
	text_add_bytes(text, string, (size_t)(end - string));
}

static void add_tail(struct text *text, const char *string, size_t width)
{
	for (size_t left = display_width(string); left > width;)
		left -= take_character(&string);
	text_add(text, string);
}

static void add_cut(struct text *text, const char *string, size_t head_width, size_t width)
{
	add_head(text, string, head_width);
	text_add(text, ELLIPSIS);
	add_tail(text, string, width - ELLIPSIS_WIDTH - head_width);
}

/* Beside a note that must stay, a name may be cut to this. */
enum { NARROWEST_NAME = 14 };

/* Adds the longest form that fits `wanted`, or else the shortest, which is cut to `width`. */
static void add_shortened_name(struct text *text, struct span name, size_t wanted, size_t width)
{
	AUTO(text_deinit) struct text shorter = { 0 };

	for (unsigned brevity = 0; brevity <= GREATEST_BREVITY; brevity++) {
		text_clear(&shorter);
		short_name_add(&shorter, name, brevity);
		if (display_width(text_string(&shorter)) <= wanted)
			break;
	}
	text->failed |= shorter.failed;
	if (display_width(text_string(&shorter)) <= width || width <= ELLIPSIS_WIDTH)
		display_add_fitted(text, text_string(&shorter), width, SHORTEN_END);
	else
		add_cut(text, text_string(&shorter), (width - ELLIPSIS_WIDTH + 1) / 2, width);
}

static void add_shortened_symbol(struct text *text, const char *symbol, size_t width)
{
	size_t indent = MIN(display_guides_length(symbol), width - ELLIPSIS_WIDTH);
	struct span name = { symbol + indent, strchr(symbol, '\0') };
	const char *notes =
		MIN(name_find(name.at, name.end, " ("), name_find(name.at, name.end, " ["));
	size_t room = width - indent, start = text->length;
	size_t wanted = MAX(room - MIN(room, display_width(notes)), MIN(room, NARROWEST_NAME));
	/* Other notes are cut before the name is, but a doubt must not go unseen. */
	bool has_doubt = strstr(notes, "inferred") || strstr(notes, "uncertain");

	name.end = notes;
	text_add_bytes(text, symbol, indent);
	add_shortened_name(text, name, wanted, has_doubt ? wanted : room);
	room = width - MIN(width, text->failed ? 0 : display_width(text_string(text) + start));
	if (room > ELLIPSIS_WIDTH + strlen(" ("))
		display_add_fitted(text, notes, room, SHORTEN_END);
}

size_t display_guides_length(const char *string)
{
	const char *at = string;

	/* A number may stand for the outer levels. */
	if (*at == '+')
		at += 1 + strspn(at + 1, "0123456789");
	return (size_t)(at - string) + strspn(at, " |`-+");
}

void display_add_fitted(struct text *text, const char *string, size_t width, enum shortening how)
{
	if (how == SHORTEN_NEVER || display_width(string) <= width)
		text_add(text, string);
	else if (width <= ELLIPSIS_WIDTH)
		text_repeat(text, '.', width);
	else if (how == SHORTEN_SYMBOL)
		add_shortened_symbol(text, string, width);
	else
		add_cut(text, string, how == SHORTEN_END ? width - ELLIPSIS_WIDTH : 0, width);
}

void display_add_shortened(struct text *text, const char *name, size_t width, enum shortening how)
{
	AUTO(text_deinit) struct text harmless = { 0 };

	display_add(&harmless, name);
	display_add_fitted(text, text_string(&harmless), width, how);
	text->failed |= harmless.failed;
}

size_t display_wrap_length(const char *text, size_t width)
{
	size_t length = strcspn(text, " "), items = 0;

	while (text[length]) {
		size_t longer = length + 1 + strcspn(text + length + 1, " ");

		if (length > width / 2 && text[length - 1] == ',')
			items = length;
		if (longer > width)
			return items ? items : length;
		length = longer;
	}
	return length;
}
