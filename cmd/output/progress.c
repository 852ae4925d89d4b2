#include "cmd/output/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/cleanup.h"
#include "base/monotonic.h"
#include "decoder/format/display.h"

enum { FIRST_DRAW_MS = 500, REDRAW_MS = 100, BAR_WIDTH = 30 };

void progress_init(struct progress *progress, struct output *out, const char *label)
{
	*progress = (struct progress){ .out = out, .label = label, .started_ms = monotonic_ms() };
	progress->next_draw_ms = progress->started_ms + FIRST_DRAW_MS;
	if (!out->quiet && terminal_is_capable(STDERR_FILENO))
		progress->columns = terminal_of(STDERR_FILENO).columns;
}

/* Whatever reads a pipe may be writing to the same terminal. */
static bool results_may_be_on_screen(const struct output *out)
{
	struct stat status;

	return out->has_begun && (out->terminal.columns ||
				  (fstat(out->fd, &status) == 0 && S_ISFIFO(status.st_mode)));
}

static void draw(const struct progress *progress, double share, uint64_t elapsed_ms)
{
	AUTO(text_deinit) struct text bar = { 0 }, line = { 0 };
	size_t filled = (size_t)(share * BAR_WIDTH);

	text_printf(&bar, "%s %3d%% [", progress->label, (int)(100 * share));
	text_repeat(&bar, '#', filled);
	text_repeat(&bar, ' ', BAR_WIDTH - filled);
	text_add_char(&bar, ']');
	if (share >= 0.01)
		text_printf(&bar, " %" PRIu64 " s left",
			    (uint64_t)((double)elapsed_ms * (1 - share) / share / 1000) + 1);
	text_add(&line, TERMINAL_ERASE_LINE);
	/* A line that wraps could not be erased. */
	display_add_fitted(&line, text_string(&bar), progress->columns - 1, SHORTEN_END);
	fputs(text_string(&line), stderr);
}

void progress_update(struct progress *progress, uint64_t done, uint64_t total)
{
	if (!progress->columns || !total)
		return;

	uint64_t now = monotonic_ms();

	if (now < progress->next_draw_ms)
		return;
	progress->next_draw_ms = now + REDRAW_MS;
	if (results_may_be_on_screen(progress->out)) {
		output_erase_progress(progress->out);
		return;
	}
	draw(progress, (double)MIN(done, total) / (double)total, now - progress->started_ms);
	progress->out->shows_progress = true;
}

void progress_deinit(struct progress *progress)
{
	if (progress->columns)
		output_erase_progress(progress->out);
}
