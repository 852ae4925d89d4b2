#include "tests/ptgen/support/fatal.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void fatal(const char *format, ...)
{
	va_list args;

	fputs("ptgen: ", stderr);
	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	putc('\n', stderr);
	/* Inside qemu, exit() would have the plugin complete a log that is not whole. */
	_exit(1);
}

void *allocate_zeroed(size_t count, size_t item_size)
{
	return ALLOCATED(calloc(MAX(count, 1), item_size));
}

char *format_string(const char *format, ...)
{
	va_list args;
	char *string;

	va_start(args, format);
	ALLOCATED(vasprintf(&string, format, args) >= 0);
	va_end(args);
	return string;
}
