#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Writes "formatted text: detail", cut short if need be. */
static PRINTF_LIKE(3, 0) void compose(struct error *err, const char *detail, const char *format,
				      va_list args)
{
	vsnprintf(err->message, sizeof(err->message), format, args);
	if (!detail)
		return;
	strncat(err->message, ": ", sizeof(err->message) - 1 - strlen(err->message));
	strncat(err->message, detail, sizeof(err->message) - 1 - strlen(err->message));
}

void error_format(struct error *err, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	compose(err, NULL, format, args);
	va_end(args);
	err->lacks_memory = false;
}

void error_format_errno(struct error *err, const char *format, ...)
{
	err->lacks_memory = errno == ENOMEM;

	char storage[128];
	const char *cause = strerror_r(errno, storage, sizeof(storage));
	va_list args;

	va_start(args, format);
	compose(err, cause, format, args);
	va_end(args);
}

void error_format_prefix(struct error *err, const char *format, ...)
{
	struct error cause = *err;
	va_list args;

	va_start(args, format);
	compose(err, cause.message, format, args);
	va_end(args);
}

void error_format_no_memory(struct error *err)
{
	*err = (struct error){ "out of memory", .lacks_memory = true };
}
