#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/sentence.h"

/* Adds to a text of ERROR_TEXT_SIZE, cutting it short if need be. */
static void append(char *text, const char *separator, const char *more)
{
	char *end = text + strlen(text), *last = text + ERROR_TEXT_SIZE - 1;

	end = mempcpy(end, separator, strnlen(separator, (size_t)(last - end)));
	end = mempcpy(end, more, strnlen(more, (size_t)(last - end)));
	*end = '\0';
}

void error_format(struct error *err, enum error_code code, const char *format, ...)
{
	char whole[2 * ERROR_TEXT_SIZE];
	va_list args;

	va_start(args, format);
	vsnprintf(whole, sizeof(whole), format, args);
	va_end(args);
	va_start(args, format);

	size_t length = printed_cause_length(format, args);

	va_end(args);
	*err = (struct error){ .code = code };
	if (length < sizeof(whole) - strlen(BEFORE_HINT)) {
		append(err->hint, "", whole + length + strlen(BEFORE_HINT));
		whole[length] = '\0';
	}
	append(err->message, "", whole);
}

void error_format_sentence(struct error *err, enum error_code code, const char *sentence)
{
	const char *separator = strstr(sentence, BEFORE_HINT);

	if (separator)
		error_format(err, code, "%.*s" BEFORE_HINT "%s", (int)(separator - sentence),
			     sentence, separator + strlen(BEFORE_HINT));
	else
		error_format(err, code, "%s", sentence);
}

void error_format_hint(struct error *err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(err->hint, sizeof(err->hint), format, args);
	va_end(args);
}

void error_format_errno(struct error *err, const char *format, ...)
{
	char storage[128];
	va_list args;

	*err = (struct error){ .code = errno == ENOMEM ? ERROR_NO_MEMORY : ERROR_SYSTEM };

	const char *cause = strerror_r(errno, storage, sizeof(storage));

	va_start(args, format);
	vsnprintf(err->message, sizeof(err->message), format, args);
	va_end(args);
	append(err->message, ": ", cause);
}

void error_format_prefix(struct error *err, const char *format, ...)
{
	struct error cause = *err;
	va_list args;

	va_start(args, format);
	vsnprintf(err->message, sizeof(err->message), format, args);
	va_end(args);
	append(err->message, ": ", cause.message);
}

struct error_text error_text(const struct error *err)
{
	struct error_text whole = { "" };

	append(whole.text, "", err->message);
	if (*err->hint)
		append(whole.text, BEFORE_HINT, err->hint);
	return whole;
}
