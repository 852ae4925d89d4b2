#include "cmd/output/message.h"

#include <stdio.h>

#include "base/cleanup.h"
#include "cmd/output/terminal.h"
#include "decoder/format/display.h"

void message_print(const char *format, ...)
{
	AUTO(text_deinit) struct text raw = { 0 }, line = { 0 };
	va_list args;

	va_start(args, format);
	text_vprintf(&raw, format, args);
	va_end(args);
	/* A progress bar may be on this line. */
	if (terminal_is_capable(STDERR_FILENO))
		text_add(&line, TERMINAL_ERASE_LINE);
	text_add(&line, "ptdecode: ");
	display_add(&line, text_string(&raw));
	text_add_char(&line, '\n');
	fputs(raw.failed || line.failed ? "ptdecode: out of memory\n" : text_string(&line), stderr);
}
