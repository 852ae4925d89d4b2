#include "base/sentence.h"

#include <stdio.h>

enum { LONGEST_FORMAT = 768 };

size_t printed_cause_length(const char *format, va_list args)
{
	const char *separator = strstr(format, BEFORE_HINT);
	char start[LONGEST_FORMAT];

	if (!separator)
		return SIZE_MAX;
	snprintf(start, sizeof(start), "%.*s", (int)(separator - format), format);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral" /* the whole of it was checked */
	return (size_t)vsnprintf(NULL, 0, start, args);
#pragma GCC diagnostic pop
}

void sentence_vprintf(struct sentence *sentence, const char *format, va_list args)
{
	size_t start = sentence->text.length;
	va_list copy;

	va_copy(copy, args);

	size_t length = printed_cause_length(format, copy);

	va_end(copy);
	text_vprintf(&sentence->text, format, args);
	if (!sentence->hint_offset && length != SIZE_MAX && !sentence->text.failed)
		sentence->hint_offset = start + length + strlen(BEFORE_HINT);
}

void sentence_printf(struct sentence *sentence, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	sentence_vprintf(sentence, format, args);
	va_end(args);
}

void sentence_add(struct sentence *sentence, const char *words)
{
	const char *separator = strstr(words, BEFORE_HINT);

	if (separator)
		sentence_printf(sentence, "%.*s" BEFORE_HINT "%s", (int)(separator - words), words,
				separator + strlen(BEFORE_HINT));
	else
		text_add(&sentence->text, words);
}

void sentence_deinit(struct sentence *sentence)
{
	text_deinit(&sentence->text);
}

size_t sentence_cause_length(const struct sentence *sentence)
{
	return sentence->hint_offset ? sentence->hint_offset - strlen(BEFORE_HINT)
				     : sentence->text.length;
}

const char *sentence_hint(struct sentence *sentence)
{
	const char *whole = text_string(&sentence->text);

	return sentence->hint_offset && !sentence->text.failed ? whole + sentence->hint_offset : "";
}

void sentence_to_error(struct sentence *sentence, enum error_code code, struct error *err)
{
	error_format(err, code, "%.*s", (int)sentence_cause_length(sentence),
		     text_string(&sentence->text));
	error_format_hint(err, "%s", sentence_hint(sentence));
	if (sentence->text.failed)
		error_format_no_memory(err);
}
