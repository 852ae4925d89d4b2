#include "decoder/synth/time_index.h"

/* Goes through a path by the rules of a queue's clock, as far as they hold between batch ends. */
struct survey {
	const struct synth_config *config;
	const struct block *blocks;
	const struct path *path;
	struct time_index *time_index;
	struct index_entry here;
	uint32_t last_entry; /* its step */
	bool owes_time;	     /* the next branch that is taken gets that of `dated_mark` */
	bool failed;
};

static void add_entry(struct survey *survey, uint64_t ticks, bool ends_batch)
{
	struct index_entry entry = survey->here;

	entry.ticks = ticks;
	entry.ends_batch = ends_batch;
	survey->last_entry = entry.step;
	survey->failed |= !vector_push(survey->time_index, entry);
}

/* A time dates the next branch that needs a packet, and shows at the next that is taken. */
static void look_at_step(struct survey *survey)
{
	struct index_entry *here = &survey->here;
	uint32_t step = survey->path->steps.items[here->step];

	if (here->dated_mark != here->read_mark &&
	    block_needs_packet(&survey->blocks[step_block(step)])) {
		here->dated_mark = here->read_mark & INT32_MAX;
		survey->owes_time = true;
	}
	if (survey->owes_time && step_taken(step)) {
		survey->owes_time = false;
		add_entry(survey, survey->path->marks.items[here->dated_mark].time.ticks, false);
	}
}

static void pass_steps(struct survey *survey, uint32_t end)
{
	struct index_entry *here = &survey->here;

	while (here->step < end) {
		uint32_t due = survey->last_entry + MOST_STEPS_PER_ENTRY;

		if (here->dated_mark == here->read_mark && !survey->owes_time && here->step < due) {
			here->step = MIN(due, end);
			continue;
		}
		look_at_step(survey);
		if (here->step >= survey->last_entry + MOST_STEPS_PER_ENTRY)
			add_entry(survey, 0, false);
		here->step++;
	}
}

/* Whether it tells no more than a time or a bias. It must not be the first of its path. */
static bool is_plain(const struct mark *mark)
{
	return (mark->kind == MARK_BIAS || mark->kind == MARK_TIME) &&
	       !(mark->flags & MARK_FROM_PSB) &&
	       !((mark->flags ^ mark[-1].flags) & MARK_IN_TRANSACTION);
}

/* Whether a queue is needed for the next marks, or for the step before them. */
static bool needs_queue(const struct survey *survey)
{
	const struct path *path = survey->path;
	const struct mark *mark = &path->marks.items[survey->here.mark];
	uint32_t step = mark->step;

	if (step == path->steps.count || may_leave_kernel_at(mark, survey->config))
		return true;
	for (; mark->step == step; mark++)
		if (!is_plain(mark))
			return true;
	return survey->blocks[step_block(path->steps.items[step - 1])].exit == EXIT_FAR;
}

/* Those before the next step. The times among them are a queue's business at a batch end. */
static void pass_marks(struct survey *survey, bool minds_time)
{
	const struct path *path = survey->path;
	struct index_entry *here = &survey->here;

	for (; here->mark < path->marks.count; here->mark++) {
		const struct mark *mark = &path->marks.items[here->mark];

		if (mark->step != here->step)
			return;
		if (mark->kind == MARK_BIAS)
			here->bias = mark->bias;
		else if (minds_time)
			here->read_mark = here->mark;
	}
}

static void pass_batch_end(struct survey *survey)
{
	add_entry(survey, 0, true);
	survey->here.read_mark = survey->here.dated_mark = 0;
	survey->owes_time = false;
	survey->here.step++;
}

/* Only the steps next to marks are read, and the processor cannot foresee which those are. */
static ALWAYS_INLINE void fetch_ahead(const struct survey *survey)
{
	enum { MARKS_AHEAD = 16 };
	const struct path *path = survey->path;
	size_t mark = MIN(survey->here.mark + MARKS_AHEAD, path->marks.count - 1);

	__builtin_prefetch(&path->steps.items[path->marks.items[mark].step]);
}

static bool make_time_index(struct path_summarizer *summarizer, unsigned worker,
			    const struct path *path, void **summary)
{
	if (!*summary && !(*summary = calloc(1, sizeof(struct time_index))))
		return false;

	const struct synth_config *config =
		CONTAINER_OF(summarizer, struct time_indexer, summarizer)->config;
	struct survey survey = { config, config->trace->graph.blocks, path, *summary };

	survey.time_index->count = 0;
	pass_marks(&survey, false);
	while (survey.here.mark < path->marks.count) {
		bool is_barred = needs_queue(&survey);

		fetch_ahead(&survey);
		pass_steps(&survey, path->marks.items[survey.here.mark].step - is_barred);
		if (is_barred)
			pass_batch_end(&survey);
		pass_marks(&survey, !is_barred);
	}
	return !survey.failed;
}

static void time_index_destroy(void *summary)
{
	struct time_index *time_index = summary;

	if (time_index)
		vector_deinit(time_index);
	free(time_index);
}

struct time_indexer time_indexer_for(const struct synth_config *config)
{
	return (struct time_indexer){ { make_time_index, time_index_destroy }, config };
}
