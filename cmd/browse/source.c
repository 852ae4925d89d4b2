#include "cmd/browse/source.h"

#include "base/cleanup.h"

struct view *source_view_create_at(const struct selection *selection, struct subject subject,
				   uint64_t offset)
{
	struct source *source = (struct source *)view_create(&source_view, selection);

	source->view.selection.subject = subject;
	source->starts_at_offset = offset != NO_OFFSET;
	source->offset = offset;
	return &source->view;
}

/* ---- The answer ---- */

struct copying {
	struct source *source;
	ptd_recording *recording;
};

/* Tabs become spaces. */
static const char *copy_text(struct source *source, const char *text)
{
	AUTO(text_deinit) struct text spaced = { 0 }, harmless = { 0 };

	for (; *text; text++)
		text_repeat(&spaced, *text == '\t' ? ' ' : *text,
			    *text == '\t' ? 4 - spaced.length % 4 : 1);
	display_add(&harmless, text_string(&spaced));
	return SURELY(arena_strdup(&source->view.arena, text_string(&harmless)));
}

static void copy_instruction(struct copying *copying, const struct ptd_instruction *listed)
{
	struct source *source = copying->source;
	struct instruction copy = { *listed };

	copy.listed.text = copy_text(source, listed->text ?: "(no code)");
	if (listed->target_count)
		copy.targets = SURELY(arena_alloc(&source->view.arena, listed->target_count,
						  sizeof(*copy.targets)));
	for (uint32_t i = 0; i < listed->target_count; i++)
		copy.targets[i] =
			(struct target){ subject_of(copying->recording,
						    listed->targets[i].function),
					 listed->targets[i].offset, listed->targets[i].count };
	SURELY(vector_push(&source->instructions, copy));
}

static int take_listing(void *context, const void *items, size_t count)
{
	struct copying *copying = context;
	struct source *source = copying->source;
	const struct ptd_listing *listing = items;
	struct ptd_event event = { 0 };

	if (source->instructions.count)
		return 0;
	source->listing = *listing;
	ptd_event(copying->recording, listing->event, &event, sizeof(event));
	source->view.event = event.name;
	for (uint32_t i = 0; i < listing->instruction_count; i++)
		copy_instruction(copying, &listing->instructions[i]);
	for (uint32_t i = 0; i < listing->line_count; i++) {
		struct ptd_listed_line line = listing->lines[i];

		source->has_lines |= line.file != NULL;
		source->most = MAX(source->most, MAX(line.count, line.samples));
		line.file = line.file ? copy_text(source, basename(line.file)) : NULL;
		line.text = copy_text(source, line.text);
		SURELY(vector_push(&source->lines, line));
	}
	return 0;
}

static int ask(struct view *view, ptd_recording *recording, ptd_query *query)
{
	return ptd_annotate(query, sizeof(struct ptd_listing), take_listing,
			    &(struct copying){ (struct source *)view, recording });
}

/* ---- Rows ---- */

/* The one that holds an offset, or NONE. */
static uint32_t instruction_at(const struct source *source, uint64_t offset)
{
	size_t count = source->instructions.count;

	return (uint32_t)PARTITION_POINT(i, count, listed_at(source, i)->offset <= offset) - 1;
}

uint32_t source_inner_target(const struct source *source, const struct target *target)
{
	uint32_t found = instruction_at(source, target->offset);
	const char *dso = source->view.selection.subject.dso;

	return found != NONE && listed_at(source, found)->offset == target->offset &&
			       strcmp(target->subject.dso ?: "", dso ?: "") == 0
		       ? found
		       : NONE;
}

static void add_row(struct source *source, struct row row)
{
	SURELY(vector_push(&source->rows, row));
	source->view.count = source->rows.count;
}

static void lay_out(struct source *source)
{
	source->rows.count = 0;
	for (uint32_t i = 0; source->mode == SOURCE_ONLY && i < source->lines.count; i++)
		add_row(source, (struct row){ NONE, NONE, i });
	for (uint32_t i = 0; source->mode != SOURCE_ONLY && i < source->instructions.count; i++) {
		const struct ptd_instruction *listed = listed_at(source, i);

		if (source->mode == BOTH && source->has_lines &&
		    (!i || listed->line != listed_at(source, i - 1)->line))
			add_row(source, (struct row){ i, NONE, listed->line });
		add_row(source, (struct row){ i, NONE, NONE });
		for (uint32_t j = 0;
		     listed->flags & PTD_INSTRUCTION_INDIRECT && j < listed->target_count; j++)
			add_row(source, (struct row){ i, j, NONE });
	}
}

static void go_to_instruction(struct source *source, uint32_t index)
{
	for (size_t i = 0; index != NONE && i < source->rows.count; i++) {
		const struct row *row = &source->rows.items[i];

		if (source->mode == SOURCE_ONLY
			    ? row->line == listed_at(source, index)->line
			    : row->instruction == index && row->line == NONE && row->target == NONE)
			view_go_to(&source->view, i);
	}
}

static uint32_t hottest_in_line(const struct source *source, uint32_t line)
{
	uint32_t best = NONE;

	for (uint32_t i = 0; i < source->instructions.count; i++)
		if (listed_at(source, i)->line == line &&
		    (best == NONE || listed_at(source, i)->cost > listed_at(source, best)->cost))
			best = i;
	return best;
}

static void go_to_hottest_line(struct source *source)
{
	uint32_t best = 0;

	for (uint32_t i = 0; i < source->lines.count; i++)
		best = source->lines.items[i].cost > source->lines.items[best].cost ? i : best;
	go_to_instruction(source, hottest_in_line(source, best));
}

/* The one that a row of a list stands for, or else the hottest. */
static void go_to_first_line(struct source *source)
{
	const struct subject *subject = &source->view.selection.subject;

	go_to_hottest_line(source);
	for (uint32_t i = 0; subject->file && i < source->lines.count; i++)
		if (source->lines.items[i].line == subject->line &&
		    strcmp(source->lines.items[i].file ?: "", basename(subject->file)) == 0)
			go_to_instruction(source, hottest_in_line(source, i));
}

static uint64_t cost_of(const struct source *source, const struct row *row)
{
	if (source->mode == SOURCE_ONLY)
		return source->lines.items[row->line].cost;
	return row->line == NONE && row->target == NONE ? listed_at(source, row->instruction)->cost
							: 0;
}

/* In a trace all the instructions of a block cost the same, so only its first is a stop. */
static void go_to_next_hottest(struct source *source)
{
	const struct row *rows = source->rows.items;
	uint64_t present = cost_of(source, &rows[source->view.cursor]), best = 0, before = 0;
	size_t next = SIZE_MAX;

	for (size_t i = 0; i < source->rows.count; i++) {
		uint64_t cost = cost_of(source, &rows[i]);

		if (cost > best && cost != before &&
		    (cost < present || (cost == present && i > source->view.cursor))) {
			best = cost;
			next = i;
		}
		if (source->mode != SOURCE_ONLY && rows[i].line == NONE && rows[i].target == NONE)
			before = cost;
	}
	if (next == SIZE_MAX)
		go_to_hottest_line(source);
	else
		view_go_to(&source->view, next);
}

static void arrive(struct view *view, const struct view *old)
{
	struct source *source = (struct source *)view;

	SURELY(arrows_begin(&source->arrows, source->instructions.count));
	for (size_t i = 0; i < source->instructions.count; i++) {
		const struct instruction *each = &source->instructions.items[i];

		for (uint32_t j = 0; j < each->listed.target_count; j++) {
			uint32_t to = source_inner_target(source, &each->targets[j]);

			if (to == NONE || each->listed.flags & PTD_INSTRUCTION_CALL)
				continue;
			source->arrows.rows.items[to].is_target = true;
			if (!(each->listed.flags & PTD_INSTRUCTION_INDIRECT))
				source->arrows.rows.items[i].jumps_to = to;
		}
	}
	SURELY(arrows_lay_out(&source->arrows));
	lay_out(source);
	if (source->starts_at_offset)
		go_to_instruction(source, instruction_at(source, source->offset));
	else
		go_to_first_line(source);
}

static void deinit(struct view *view)
{
	struct source *source = (struct source *)view;

	vector_deinit(&source->instructions);
	vector_deinit(&source->lines);
	vector_deinit(&source->rows);
	vector_deinit(&source->jumps);
	arrows_deinit(&source->arrows);
}

/* ---- Keys ---- */

/* NULL if it has none. */
static const struct target *target_of(const struct source *source, const struct row *row)
{
	if (row->line != NONE || !listed_at(source, row->instruction)->target_count)
		return NULL;
	return &source->instructions.items[row->instruction]
			.targets[row->target == NONE ? 0 : row->target];
}

static bool find(struct source *source, size_t from, int step)
{
	for (size_t i = 0, count = source->rows.count; i < count; i++) {
		size_t at = (from + count + i * (size_t)step) % count;
		const struct row *row = &source->rows.items[at];
		const struct target *target = target_of(source, row);

		if ((target && source_inner_target(source, target) == NONE &&
		     view_finds(&source->view, target->subject.name)) ||
		    view_finds(&source->view,
			       row->line != NONE ? source->lines.items[row->line].text
						 : listed_at(source, row->instruction)->text)) {
			view_go_to(&source->view, at);
			return true;
		}
	}
	return false;
}

static bool search(struct view *view)
{
	return !view->search.length || find((struct source *)view, 0, 1);
}

static void set_mode(struct source *source, enum mode mode)
{
	const struct row *row = &source->rows.items[source->view.cursor];
	uint32_t selected =
		row->instruction != NONE ? row->instruction : hottest_in_line(source, row->line);

	source->mode = mode;
	lay_out(source);
	source->view.top = source->view.count;
	if (selected == NONE)
		go_to_hottest_line(source);
	go_to_instruction(source, selected);
}

static void follow(struct source *source, struct browser *browser)
{
	const struct target *target = target_of(source, &source->rows.items[source->view.cursor]);
	uint32_t inner = target ? source_inner_target(source, target) : NONE;

	if (source->mode == SOURCE_ONLY) {
		set_mode(source, BOTH);
	} else if (inner != NONE) {
		SURELY(vector_push(&source->jumps,
				   source->rows.items[source->view.cursor].instruction));
		go_to_instruction(source, inner);
	} else if (target && target->subject.function) {
		browser_open(browser, source_view_create_at(&source->view.selection,
							    target->subject, target->offset));
	} else {
		browser_say(browser, "This is no jump or call with a known target");
	}
}

static bool take_key(struct view *view, struct browser *browser, struct press press)
{
	struct source *source = (struct source *)view;

	if (!view->count)
		return false;
	if (press.key == PRESS_ENTER || press.key == PRESS_RIGHT)
		follow(source, browser);
	else if ((press.key == PRESS_ESCAPE || press.key == PRESS_LEFT) && source->jumps.count)
		go_to_instruction(source, source->jumps.items[--source->jumps.count]);
	else if (press.key == 's' && !source->has_lines)
		browser_say(browser,
			    "It has no source lines; build it with -g, or give its debug file");
	else if (press.key == 's')
		set_mode(source, (source->mode + 1) % MODE_COUNT);
	else if (press.key == 'H')
		go_to_hottest_line(source);
	else if (press.key == '\t')
		go_to_next_hottest(source);
	else if ((press.key == 'n' || press.key == 'N') && view->search.length)
		find(source, view->cursor + (press.key == 'n' ? 1 : view->count - 1),
		     press.key == 'n' ? 1 : -1);
	else
		return false;
	return true;
}

static void add_command(const struct view *view, struct text *command, const char *files)
{
	static const char *const modes[] = { "", " --source-only", " --no-source" };

	text_printf(command, " annotate%s", modes[((const struct source *)view)->mode]);
	selection_add_words(&view->selection, view->kind->options, command);
	text_add(command, files);
}

const struct view_kind source_view = {
	.size = sizeof(struct source),
	.options = TASK_FILTERS "time event source-dir",
	.hints = "Enter follow|s source|Tab next hottest|/ find|Esc back|? keys",
	.headings = 1,
	.ask = ask,
	.add_title = source_add_title,
	.draw = source_draw,
	.arrive = arrive,
	.deinit = deinit,
	.take_key = take_key,
	.search = search,
	.add_command = add_command,
};
