#include "cmd/output/shell.h"

#include <ctype.h>

void shell_add_word(struct text *line, const char *word)
{
	bool is_plain = *word, is_printable = true;

	for (const char *at = word; *at; at++) {
		is_printable &= *at >= ' ' && *at <= '~';
		is_plain &= is_printable && (isalnum((uint8_t)*at) || strchr("%+,-./:=@_", *at));
	}
	text_add(line, is_plain ? " " : is_printable ? " '" : " $'");
	for (const char *at = word; *at; at++) {
		if (!is_printable && (*at < ' ' || *at > '~' || strchr("'\\", *at)))
			text_printf(line, "\\x%02x", (uint8_t)*at);
		else if (*at == '\'')
			text_add(line, "'\\''");
		else
			text_add_char(line, *at);
	}
	text_add(line, is_plain ? "" : "'");
}
