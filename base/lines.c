#include "base/lines.h"

static bool is_space(uint8_t c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

static struct bytes without_first(struct bytes bytes, size_t count)
{
	return count ? (struct bytes){ bytes.data + count, bytes.size - count } : bytes;
}

static struct bytes trimmed(struct bytes bytes)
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

	return (struct lines){ .rest = without_first(text, has_mark ? 3 : 0) };
}

bool lines_next(struct lines *lines, struct bytes *line)
{
	while (lines->rest.size) {
		const uint8_t *newline = memchr(lines->rest.data, '\n', lines->rest.size);
		size_t size = newline ? (size_t)(newline - lines->rest.data) + 1 : lines->rest.size;

		*line = trimmed((struct bytes){ lines->rest.data, size });
		lines->rest = without_first(lines->rest, size);
		lines->number++;
		if (line->size)
			return true;
	}
	return false;
}

struct bytes line_take_word(struct bytes *line)
{
	struct bytes word = { line->data, 0 };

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

static unsigned digit_value(uint8_t c)
{
	if (c >= '0' && c <= '9')
		return c - '0';
	c |= 0x20;
	return c >= 'a' && c <= 'f' ? c - 'a' + 10u : 16;
}

static bool word_to_number(struct bytes word, unsigned base, uint64_t *value)
{
	uint64_t number = 0;

	for (size_t i = 0; i < word.size; i++) {
		unsigned digit = digit_value(word.data[i]);

		if (digit >= base || __builtin_mul_overflow(number, base, &number) ||
		    __builtin_add_overflow(number, digit, &number))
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
