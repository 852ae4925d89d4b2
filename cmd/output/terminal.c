#include "cmd/output/terminal.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/lines.h"
#include "decoder/format/writer.h"

bool terminal_is_capable(int fd)
{
	const char *kind = getenv("TERM");

	return isatty(fd) && kind && *kind && strcmp(kind, "dumb") != 0;
}

static unsigned dimension(const char *variable, unsigned measured, unsigned usual)
{
	const char *setting = getenv(variable);
	uint64_t value;

	if (setting && word_to_decimal(bytes_of_string(setting), &value) && value &&
	    value <= UINT16_MAX)
		return (unsigned)value;
	return measured ? measured : usual;
}

struct terminal terminal_of(int fd)
{
	const char *no_colour = getenv("NO_COLOR");
	struct winsize size;

	if (ioctl(fd, TIOCGWINSZ, &size) != 0)
		return (struct terminal){ 0 };
	return (struct terminal){
		.columns = dimension("COLUMNS", size.ws_col, 80),
		.rows = dimension("LINES", size.ws_row, 24),
		.colour = terminal_is_capable(fd) && !(no_colour && *no_colour),
	};
}

const char *const terminal_styles[] = {
	[STYLE_PLAIN] = "\033[0m", [STYLE_BOLD] = "\033[1m",   [STYLE_DIM] = "\033[2m",
	[STYLE_RED] = "\033[31m",  [STYLE_GREEN] = "\033[32m", [STYLE_YELLOW] = "\033[33m",
	[STYLE_CYAN] = "\033[36m",
};
