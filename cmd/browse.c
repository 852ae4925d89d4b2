/* ptdecode browse: the profile in the terminal. */
#include <unistd.h>

#include "base/cleanup.h"
#include "cmd/browse/browser.h"
#include "cmd/handed.h"
#include "cmd/output/shell.h"
#include "decoder/analysis/calltree/options.h"

struct browse_settings {
	struct sort_order order;
	struct stack_options stacks;
	const char *source_folder;
	struct handed_options handed;
};

/* Keys change the options that are no filters, so those are chosen and not given. */
static struct selection first_selection(const struct browse_settings *settings, struct arena *arena)
{
	const struct given_options *asking = &settings->handed.asking;
	struct ptd_option *given = SURELY(arena_alloc(arena, asking->count + 1, sizeof(*given)));
	struct selection selection = { given, .chosen[CHOICE_RECURSION] = "fold" };

	vector_for_each(option, asking) {
		enum choice choice = choice_named(option->name);
		const char *keys = choice == CHOICE_SORT ? selection.chosen[choice] : NULL;

		if (choice < CHOICE_SORT || choice == CHOICE_COUNT)
			*given++ = (struct ptd_option){ option->name, option->value };
		else if (keys)
			selection.chosen[choice] =
				SURELY(arena_printf(arena, "%s,%s", keys, option->value));
		else
			selection.chosen[choice] = option->value ?: "";
	}
	selection.chosen[CHOICE_CHILDREN] = settings->stacks.children ? "" : NULL;
	return selection;
}

static void add_files(const char *path, const struct ptd_option *opening, struct text *words)
{
	for (; opening->name; opening++)
		command_add_option(words, *opening);
	if (path && *path == '-')
		text_add(words, " -i");
	if (path)
		shell_add_word(words, path);
}

static enum exit_status run_browse(const void *values, struct output *out, struct error *err)
{
	const struct browse_settings *settings = values;

	if (!terminal_is_capable(STDOUT_FILENO))
		return status_of(error_set(
			err, ERROR_UNSUPPORTED,
			"browse needs a terminal; for a pipe or a file, use 'ptdecode report'"));

	const char *path = handed_path(&settings->handed);
	AUTO_FREE struct ptd_option *opening = SURELY(handed_opening(&settings->handed));
	AUTO(text_deinit) struct text files = { 0 };

	add_files(path, opening, &files);

	struct browser browser = { text_string(&files), { path, opening } };
	struct selection selection = first_selection(settings, &browser.strings);
	bool is_tree = stack_options_want_tree(&settings->stacks);

	out->may_page = false;

	bool has_shown = browser_run(
		&browser, view_create(is_tree ? &tree_view : &functions_view, &selection), out,
		err);

	/* Opening cannot be cancelled, and may be waiting for a pipe. */
	if (browser.worker.view)
		_exit((int)status_of(output_finish(out, err)));
	browser_deinit(&browser);
	return status_of(has_shown);
}

#define SETTING(field) offsetof(struct browse_settings, field)
#define ASKED(group, field) HANDED_ON(group, struct browse_settings, field, handed.asking)

static const struct option_row own_rows[] = {
	{ "weight", 0, "WHAT", option_set_ranking, SETTING(order.weight),
	  "rank by instructions, time or elapsed (with waits)" },
	{ "source-dir", 0, "DIR", option_set_folder, SETTING(source_folder),
	  "look for source files under DIR" },
	{ 0 },
};

static const struct option_group own_group = { "Options", own_rows };

const struct command browse_command = {
	.name = "browse",
	.summary = "explore a profile in the terminal",
	.operands = "[FILE]",
	.examples = "  ptdecode browse\n"
		    "  ptdecode browse --children --symfs rootfs/ server.data\n"
		    "  ptdecode browse --callers malloc\n",
	.only_describes = true,
	.settings_size = sizeof(struct browse_settings),
	.options = {
		HANDED_OPTIONS(struct browse_settings),
		ASKED(&sort_group, order),
		ASKED(&one_view_stack_group, stacks),
		{ &own_group, 0, .given_after = SETTING(handed.asking) },
	},
	.run = run_browse,
};
