#include "base/lines.h"

static bool is_space(uint8_t c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

static struct bytes without_first(struct bytes bytes, size_t count)
{
	return count ? (struct bytes){ bytes.data + count, bytes.size - count } : bytes;
}

static ALWAYS_INLINE struct bytes trimmed(struct bytes bytes)
{
	while (bytes.size && is_space(bytes.data[0]))
		bytes = without_first(bytes, 1);
	while (bytes.size && is_space(bytes.data[bytes.size - 1]))
		bytes.size--;
	return bytes;
}

struct lines lines_over(struct bytes text)
{
	bool has_mark = text.size >= 3 && memcmp(text.data, "\xef\xbb\xbf", 3) == 0;
	bool has_newline = text.size && memchr(text.data, '\n', text.size);

	return (struct lines){ without_first(text, has_mark ? 3 : 0), 0,
			       has_newline ? '\n' : '\r' };
}

bool lines_next(struct lines *lines, struct bytes *line)
{
	while (lines->rest.size) {
		const uint8_t *newline = memchr(lines->rest.data, lines->end, lines->rest.size);
		size_t size = newline ? (size_t)(newline - lines->rest.data) + 1 : lines->rest.size;

		*line = trimmed((struct bytes){ lines->rest.data, size });
		lines->rest = without_first(lines->rest, size);
		lines->number++;
		if (line->size)
			return true;
	}
	return false;
}

const char *line_encoding_advice(struct bytes line)
{
	return memchr(line.data, '\0', line.size) ? "if the file is in UTF-16, save it as UTF-8"
						  : "";
}

void bad_lines_note(struct bad_lines *bad, const struct lines *lines, struct bytes line)
{
	if (!bad->count++)
		*bad = (struct bad_lines){ 1, lines->number, line_encoding_advice(line) };
}

/* Whether any of eight bytes is a space or a control character. */
static bool may_hold_space(const uint8_t *bytes)
{
	const uint64_t ones = 0x0101010101010101;
	uint64_t eight;

	memcpy(&eight, bytes, sizeof(eight));
	return (eight - ones * (' ' + 1)) & ~eight & ones * 0x80;
}

struct bytes line_take_word(struct bytes *line)
{
	struct bytes word = { line->data, 0 };

	while (line->size - word.size >= 8 && !may_hold_space(line->data + word.size))
		word.size += 8;
	while (word.size < line->size && !is_space(line->data[word.size]))
		word.size++;
	*line = trimmed(without_first(*line, word.size));
	return word;
}

struct bytes line_take_last_word(struct bytes *line)
{
	size_t start = line->size;

	while (start && !is_space(line->data[start - 1]))
		start--;

	struct bytes word = without_first(*line, start);

	*line = trimmed((struct bytes){ line->data, start });
	return word;
}

/* From a table, as a branch between digits and letters cannot be predicted. Huge for no digit. */
static unsigned digit_value(uint8_t c)
{
	/* clang-format off */
	static const uint8_t plus_one[256] = {
		['0'] = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10,
		['A'] = 11, 12, 13, 14, 15, 16,
		['a'] = 11, 12, 13, 14, 15, 16,
	};
	/* clang-format on */

	return plus_one[c] - 1U;
}

static ALWAYS_INLINE bool word_to_number(struct bytes word, unsigned base, uint64_t *value)
{
	uint64_t number = 0;

	for (size_t i = 0; i < word.size; i++) {
		unsigned digit = digit_value(word.data[i]);

		if (digit >= base || number > UINT64_MAX / base ||
		    __builtin_add_overflow(number * base, digit, &number))
			return false;
	}
	*value = number;
	return word.size > 0;
}

bool word_to_hex(struct bytes word, uint64_t *value)
{
	bool has_prefix = word.size > 2 && word.data[0] == '0' && (word.data[1] | 0x20) == 'x';

	return word_to_number(without_first(word, has_prefix ? 2 : 0), 16, value);
}

bool word_to_decimal(struct bytes word, uint64_t *value)
{
	return word_to_number(word, 10, value);
}
