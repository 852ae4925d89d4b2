#include "cmd/output/message.h"

#include <stdio.h>

#include "base/cleanup.h"
#include "cmd/output/terminal.h"
#include "decoder/format/display.h"

static PRINTF_LIKE(2, 0) void print(const char *label, const char *format, va_list args)
{
	AUTO(text_deinit) struct text raw = { 0 }, line = { 0 };

	text_vprintf(&raw, format, args);
	/* A progress bar may be on this line. */
	if (terminal_is_capable(STDERR_FILENO))
		text_add(&line, TERMINAL_ERASE_LINE);
	text_add(&line, label);
	display_add(&line, text_string(&raw));
	text_add_char(&line, '\n');
	fputs(raw.failed || line.failed ? "ptdecode: out of memory\n" : text_string(&line), stderr);
}

static PRINTF_LIKE(2, 0) void keep(struct text *kept, const char *format, va_list args)
{
	text_vprintf(kept, format, args);
	text_add_char(kept, '\0');
	if (kept->failed)
		text_clear(kept);
}

void message_print(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print("ptdecode: ", format, args);
	va_end(args);
}

void message_warn(const struct output *out, const char *format, ...)
{
	va_list args;

	if (out->quiet)
		return;
	va_start(args, format);
	if (out->remarks && out->remarks->are_kept)
		keep(&out->remarks->kept, format, args);
	else
		print("ptdecode: warning: ", format, args);
	va_end(args);
}
