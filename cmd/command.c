#include "cmd/command.h"

#include <stdalign.h>

#include "base/cleanup.h"
#include "base/options/values.h"
#include "cmd/options/groups.h"
#include "cmd/output/message.h"
#include "cmd/output/overwrite_guard.h"

enum { HELP_COLUMN = 28 };

/* The frame's own options, followed by the command's. */
struct invocation {
	struct output_options output;
	bool help, strict;
	alignas(max_align_t) char settings[];
};

#define FRAME(field) offsetof(struct invocation, field)

static const struct option_row frame_rows[] = {
	{ "output", 'o', "FILE", option_set_string, FRAME(output.path), "write to FILE" },
	{ "quiet", 'q', NULL, option_set_true, FRAME(output.quiet), "no warnings and no progress" },
	{ "no-pager", 0, NULL, option_set_true, FRAME(output.no_pager), "do not use a pager" },
	{ "strict", 0, NULL, option_set_true, FRAME(strict), "exit with 3 if anything is missing" },
	{ "help", 'h', NULL, option_set_true, FRAME(help) },
	{ 0 },
};

static const struct option_group frame_group = { "Output", frame_rows };

static void list_options(const struct command *command, struct option_use *uses)
{
	size_t count = 0;

	for (; count < MOST_OPTION_GROUPS && command->options[count].group; count++) {
		uses[count] = command->options[count];
		uses[count].offset += FRAME(settings);
	}
	uses[count] =
		(struct option_use){ &frame_group, .without = command->runs_program
								      ? "output no-pager strict"
							      : command->only_describes ? "strict"
											: NULL };
}

static bool owns_letter(const struct option_use *uses, const struct option_row *owner)
{
	for_each_option(use, row, uses)
		if (row->letter && row->letter == owner->letter && option_is_offered(use, row))
			return row == owner;
	return false;
}

static void add_option_help(struct text *text, const struct option_row *row, bool with_letter)
{
	size_t start = text->length;

	if (with_letter)
		text_printf(text, "  -%c, --%s", row->letter, row->name);
	else
		text_printf(text, "      --%s", row->name);
	if (row->value)
		text_printf(text, "%s%s", row->value[0] == '[' ? "" : " ", row->value);
	if (text->length - start + 2 > HELP_COLUMN) {
		text_add_char(text, '\n');
		start = text->length;
	}
	text_repeat(text, ' ', HELP_COLUMN - (text->length - start));
	text_printf(text, "%s\n", row->help);
}

static bool is_first_with_title(const struct option_use *uses, const struct option_use *use)
{
	while (strcmp(uses->group->title, use->group->title) != 0)
		uses++;
	return uses == use;
}

static bool is_common(const char *title)
{
	static const char *const common[] = { "Input", "Binaries", "Filters", "Work", "Output" };

	for (size_t i = 0; i < ARRAY_SIZE(common); i++)
		if (strcmp(title, common[i]) == 0)
			return true;
	return false;
}

static void add_sections(struct text *text, const struct option_use *uses, bool common)
{
	for (const struct option_use *section = uses; section->group; section++) {
		const char *title = section->group->title;

		if (is_common(title) != common || !is_first_with_title(uses, section))
			continue;
		text_printf(text, "\n%s:\n", title);
		for_each_option(use, row, section)
			if (row->help && option_is_offered(use, row) &&
			    strcmp(use->group->title, title) == 0)
				add_option_help(text, row, owns_letter(uses, row));
	}
}

/* The command's own sections come before those that most commands have. */
static void add_help(struct text *text, const struct command *command,
		     const struct option_use *uses)
{
	text_printf(text, "ptdecode %s: %s\n\nUsage: ptdecode %s [OPTIONS] %s\n", command->name,
		    command->summary, command->name, command->operands);
	add_sections(text, uses, false);
	add_sections(text, uses, true);
	text_printf(text, "\nExamples:\n%s\nMore in 'man ptdecode-%s'.\n", command->examples,
		    command->name);
}

static enum exit_status run(const struct command *command, const struct option_use *uses,
			    const struct invocation *invocation, struct error *err)
{
	static const struct output_options for_help = { .no_pager = true };
	enum exit_status status = STATUS_OK;
	struct output out;

	if (command->runs_program && !invocation->help)
		return command->run(invocation->settings,
				    &(struct output){ .quiet = invocation->output.quiet }, err);
	if (!output_init(&out, invocation->help ? &for_help : &invocation->output, err))
		return STATUS_NO_RESULT;
	out.is_strict = invocation->strict;
	if (invocation->help)
		add_help(&out.text, command, uses);
	else
		status = command->run(invocation->settings, &out, err);
	if (status == STATUS_OK || status == STATUS_GATE_FAILED)
		err->message[0] = '\0';
	if (err->message[0] && !writer_has_failed(&out.writer))
		output_abandon(&out);
	else if (!output_finish(&out, err))
		status = STATUS_NO_RESULT;
	if (status != STATUS_OK || !out.is_strict || !out.writer.is_incomplete)
		return status;
	message_print(
		"the result is incomplete, which --strict forbids; 'ptdecode check' tells why");
	return STATUS_GATE_FAILED;
}

static bool spare_inputs(const struct option_use *uses, const struct invocation *invocation,
			 struct error *err)
{
	const char *path = invocation->output.path;

	for (const struct option_use *use = uses; use->group; use++) {
		const struct input_options *input =
			(const void *)((const char *)invocation + use->offset);

		if (use->group != &input_group && use->group != &batch_input_group)
			continue;
		vector_for_each(file, &input->files)
			if (!spare_input(path, *file, err))
				return false;
		if (!spare_input(path, input->raw_pt, err))
			return false;
	}
	return spare_recording(path, err);
}

enum exit_status command_main(const struct command *command, char *const *arguments)
{
	AUTO_FREE struct invocation *invocation =
		calloc(1, sizeof(*invocation) + command->settings_size);
	struct option_use uses[MOST_OPTION_GROUPS + 2] = { 0 };
	enum exit_status status = STATUS_USAGE;
	struct error err = { "" };

	if (!invocation) {
		message_print("out of memory");
		return STATUS_NO_RESULT;
	}
	list_options(command, uses);
	if (options_parse(uses, invocation, arguments, &err) &&
	    (invocation->help ||
	     (options_finish(uses, invocation, &err) && spare_inputs(uses, invocation, &err))))
		status = run(command, uses, invocation, &err);
	options_deinit(uses, invocation);
	if (err.message[0])
		message_print("%s", error_text(&err).text);
	if (status == STATUS_USAGE && err.message[0])
		message_print("'ptdecode %s --help' lists the options", command->name);
	return status;
}
