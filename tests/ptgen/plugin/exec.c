#include "tests/ptgen/plugin/exec.h"

#include <stdio.h>
#include <unistd.h>

#include "base/vector.h"
#include "tests/ptgen/support/fatal.h"

struct words {
	VECTOR_OF(const char *);
};

static void add_word(struct words *words, const char *word)
{
	ALLOCATED(vector_push(words, word));
}

static void add_qemu_options(struct words *words, const char *log_path)
{
	FILE *command_line = fopen("/proc/self/cmdline", "r");
	char *word = NULL;
	size_t capacity = 0;

	while (command_line && getdelim(&word, &capacity, 0, command_line) > 0) {
		const char *out = strstr(word, ",out=");

		if (out) {
			add_word(words,
				 format_string("%.*s,out=%s", (int)(out - word), word, log_path));
			fclose(command_line);
			free(word);
			return;
		}
		add_word(words, format_string("%s", word));
	}
	fatal("cannot find -plugin among qemu's arguments");
}

/* Adds the strings of a guest's array, and the NULL that ends it. */
static void add_guest_words(struct words *words, uintptr_t guest_base, uint64_t array)
{
	for (const uint64_t *word = (const void *)(guest_base + array); array && *word; word++)
		add_word(words, (const char *)(guest_base + *word));
	add_word(words, NULL);
}

void exec_under_qemu(uintptr_t guest_base, uint64_t path, uint64_t arguments, uint64_t environment,
		     const char *log_path)
{
	struct words command = { 0 }, variables = { 0 };
	uint64_t name = *(const uint64_t *)(guest_base + arguments);

	add_qemu_options(&command, log_path);
	add_word(&command, "-0");
	add_word(&command, (const char *)(guest_base + name));
	add_word(&command, (const char *)(guest_base + path));
	add_guest_words(&command, guest_base, arguments + sizeof(name));
	add_guest_words(&variables, guest_base, environment);
	execve("/proc/self/exe", (char **)command.items, (char **)variables.items);
	fatal("cannot start qemu again");
}
