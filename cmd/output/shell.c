#include "cmd/output/shell.h"

void shell_add_word(struct text *text, const char *word)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+,-./:=@_%";

	if (*word && !word[strspn(word, plain)]) {
		text_add(text, word);
		return;
	}
	text_add_char(text, '\'');
	for (; *word; word++)
		text_printf(text, *word == '\'' ? "'\\''" : "%c", *word);
	text_add_char(text, '\'');
}
