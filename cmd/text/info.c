#include <inttypes.h>
#include <time.h>

#include "base/cleanup.h"
#include "base/format/human.h"
#include "cmd/output/line.h"
#include "cmd/output/table.h"
#include "cmd/text/text.h"
#include "decoder/analysis/info/explain.h"
#include "decoder/analysis/info/trace_setup.h"

enum { LABEL_WIDTH = 10 };

/* A label on the left, and beside it lines that are built up in `line`. */
struct page {
	struct output *out;
	const char *label; /* for the next line only */
	struct text line;
};

static void add_label(struct page *page)
{
	writer_style(&page->out->writer, STYLE_BOLD);
	text_printf(&page->out->text, "%-*s", LABEL_WIDTH, page->label);
	writer_style(&page->out->writer, STYLE_PLAIN);
	page->label = "";
}

/* Prints the line, if it has anything. Only a terminal makes it wrap. */
static void end_line(struct page *page, size_t indent)
{
	if (page->line.length)
		add_label(page);
	line_end_wrapped(page->out, &page->line, LABEL_WIDTH + indent, page->out->terminal.columns,
			 STYLE_PLAIN);
}

/* Adds to the line, after a comma unless it is the first. */
static PRINTF_LIKE(2, 3) void add_item(struct page *page, const char *format, ...)
{
	va_list args;

	text_add(&page->line, page->line.length ? ", " : "");
	va_start(args, format);
	text_vprintf(&page->line, format, args);
	va_end(args);
}

static void add_count(struct page *page, uint64_t count, const char *one, const char *many)
{
	add_item(page, "%s %s", human_count(count).text, count == 1 ? one : many);
}

static void add_if_recorded(struct page *page, const char *prefix, const char *string)
{
	if (string && *string)
		add_item(page, "%s%s", prefix, string);
}

static void print_file(struct page *page, const struct perf_file *file,
		       const struct perf_read_summary *summary)
{
	page->label = "File";
	add_item(page, "%s, %s", file->name, human_bytes(file->size).text);
	if (file->form != PERF_FORM_FILE)
		add_item(page, "%s form", info_form_name(file));
	add_if_recorded(page, "unpacked from ", file->wrapper);
	if (summary->by_type[PERF_RECORD_COMPRESSED] || summary->by_type[PERF_RECORD_COMPRESSED2])
		add_item(page, "compressed records");
	if (file->swapped != HOST_IS_BIG_ENDIAN)
		add_item(page, "big-endian");
	if (file->kcore_dir)
		add_item(page, "with the kernel's code");
	add_if_recorded(page, "written by perf ", file->features.perf_version);
	end_line(page, 0);
	page->label = "Partial";
	if (summary->damage.kind != PERF_INTACT)
		add_item(page, "%s", summary->damage.message);
	end_line(page, 0);
}

static void print_machine(struct page *page, const struct perf_file *file)
{
	const struct perf_features *features = &file->features;

	page->label = "Machine";
	add_if_recorded(page, "", features->hostname);
	add_if_recorded(page, "Linux ", features->os_release);
	add_if_recorded(page, "", features->arch);
	if (features->cpus_online)
		add_count(page, features->cpus_online, "CPU", "CPUs");
	if (features->total_memory_kb)
		add_item(page, "%s of memory", human_bytes(features->total_memory_kb * 1024).text);
	end_line(page, 0);
	add_if_recorded(page, "", features->cpu_description);
	add_if_recorded(page, "", x86_cpu_microarchitecture(&features->cpu) ?: features->cpuid);
	end_line(page, 0);
	page->label = "Command";
	vector_for_each(word, &features->command_line)
		text_printf(&page->line, strchr(*word, ' ') ? "%s'%s'" : "%s%s",
			    page->line.length ? " " : "", *word);
	end_line(page, 0);
}

static void add_date(struct page *page, const struct perf_features *features, uint64_t time)
{
	time_t seconds = (time_t)((features->clock.wall_ns + (time - features->clock.clock_ns)) /
				  1000000000);
	struct tm parts;
	char date[64];

	if (features->clock.present && gmtime_r(&seconds, &parts) &&
	    strftime(date, sizeof(date), "%F %T UTC", &parts))
		add_item(page, "begun %s", date);
}

static void print_duration(struct page *page, const struct perf_file *file,
			   const struct overview *overview)
{
	page->label = "Duration";
	if (overview->last_time) {
		add_item(page, "%s, from ",
			 human_duration(overview->last_time - overview->first_time).text);
		human_add_time(&page->line, overview->first_time);
		text_add(&page->line, " to ");
		human_add_time(&page->line, overview->last_time);
		add_date(page, &file->features, overview->first_time);
	} else {
		add_item(page, "unknown: the records have no times");
	}
	end_line(page, 0);
}

static void add_event_name(struct page *page, const struct perf_file *file,
			   const struct perf_event *event, const struct overview_event *counts)
{
	add_item(page, "%s", event->name);
	if (counts->samples)
		add_count(page, counts->samples, "sample", "samples");
	if (counts->lost_samples)
		add_count(page, counts->lost_samples, "lost", "lost");
	if (event->leader != event->index)
		add_item(page, "in the group of %s", file->events.items[event->leader].name);
}

/* `details` has the lines after the first of the event before, which are not said again. */
static void print_explanation(struct page *page, struct text *lines, struct text *details)
{
	size_t position = 0;
	const char *all = text_string(lines);
	const char *line = explain_next_line(lines, &position), *rest = all + position;
	bool repeats = *rest && strcmp(rest, text_string(details)) == 0;

	text_clear(details);
	text_add(details, rest);
	for (; line; line = repeats ? NULL : explain_next_line(lines, &position)) {
		add_item(page, "%s%s", line, repeats ? "; otherwise as above" : "");
		end_line(page, 2);
	}
}

static void print_events(struct page *page, const struct perf_file *file,
			 const struct overview *overview)
{
	AUTO(text_deinit) struct text lines = { 0 }, details = { 0 };

	page->label = "Events";
	vector_for_each(event, &file->events) {
		add_event_name(page, file, event, &overview->events[event->index]);
		end_line(page, 0);
		text_clear(&lines);
		explain_event(&lines, file, event);
		print_explanation(page, &lines, &details);
	}
	page->line.failed |= lines.failed || details.failed;
}

static void print_trace(struct page *page, const struct perf_file *file,
			const struct overview *overview)
{
	struct trace_setup setup = trace_setup_of(file);
	size_t queues = overview->queues.count;

	if (!setup.hardware)
		return;
	page->label = "Trace";
	add_item(page, "%s of %s", human_bytes(overview->trace_bytes).text, setup.hardware);
	if (queues) {
		add_count(page, overview->trace_buffers,
			  setup.settings.snapshots ? "snapshot" : "buffer",
			  setup.settings.snapshots ? "snapshots" : "buffers");
		text_printf(&page->line, " from %zu %s%s", queues,
			    overview->queues.items[0].cpu < 0 ? "thread" : "CPU",
			    human_plural(queues));
	}
	if (overview->trace_samples)
		add_count(page, overview->trace_samples, "piece in a sample", "pieces in samples");
	if (!setup.is_intel_pt)
		add_item(page, "which ptdecode does not decode");
	end_line(page, 0);
	if (setup.settings.address_filters.size)
		add_item(page, "address filter: %.*s", (int)setup.settings.address_filters.size,
			 (const char *)setup.settings.address_filters.data);
	end_line(page, 0);
}

static void print_cpus(struct page *page, const struct overview *overview)
{
	const bool *seen = overview->cpus.items;

	page->label = "On CPUs";
	for (size_t first = 0, last; first < overview->cpus.count; first = last + 1) {
		last = first;
		if (!seen[first])
			continue;
		while (last + 1 < overview->cpus.count && seen[last + 1])
			last++;
		add_item(page, "%zu", first);
		if (last > first)
			text_printf(&page->line, "-%zu", last);
	}
	end_line(page, 0);
}

static void print_tasks(struct page *page, const struct overview *overview, uint64_t top)
{
	size_t shown = MIN(overview->tasks.count, top);

	page->label = "Tasks";
	add_count(page, overview->tasks.count, "thread in ", "threads in ");
	text_printf(&page->line, "%s process%s", human_count(overview->process_count).text,
		    overview->process_count == 1 ? "" : "es");
	for (size_t i = 0; i < shown; i++) {
		const struct overview_task *task = &overview->tasks.items[i];

		text_printf(&page->line, "%s %s (%" PRId32 ")", i ? "," : ":",
			    task->comm ? task->comm : "unnamed", task->tid);
	}
	if (shown < overview->tasks.count)
		add_item(page, "...");
	end_line(page, 0);
}

static void print_records(struct page *page, const struct perf_read_summary *summary)
{
	const char *separator = ":";

	page->label = "Records";
	add_item(page, "%s", human_count(summary->records).text);
	for (uint32_t type = 0; type < PERF_RECORD_TYPE_COUNT; type++) {
		if (!summary->by_type[type] || !perf_record_name(type))
			continue;
		text_printf(&page->line, "%s %s %s", separator,
			    human_count(summary->by_type[type]).text, perf_record_name(type));
		separator = ",";
	}
	if (summary->unknown)
		add_count(page, summary->unknown, "of an unknown type", "of unknown types");
	end_line(page, 0);
}

static void print_losses(struct page *page, const struct perf_file *file,
			 const struct overview *overview)
{
	page->label = "Losses";
	for (const struct loss_kind *kind = loss_kinds; kind->key; kind++) {
		if (!loss_count(overview, kind))
			continue;
		add_item(page, "%s: %s", kind->label, human_count(loss_count(overview, kind)).text);
		if (kind->cure)
			text_printf(&page->line, " (%s)", kind->cure);
		end_line(page, 0);
	}
	if (*page->label)
		add_item(page, "none recorded");
	if (*page->label && trace_setup_of(file).is_intel_pt)
		text_add(&page->line, "; overflows inside the trace show when it is decoded");
	end_line(page, 0);
}

static void print_binaries(struct page *page, const struct overview *overview, uint64_t top)
{
	AUTO(table_deinit) struct table table = { .indent = 2 };
	size_t count = overview->binaries.count, shown = MIN(count, top), identified = 0;

	page->label = "Binaries";
	vector_for_each(binary, &overview->binaries)
		identified += binary->build_id.size > 0;
	add_item(page, "%s, %s with a build-id", human_count(count).text,
		 human_count(identified).text);
	if (shown < count)
		text_add(&page->line, "; --top all lists them all");
	end_line(page, 0);
	table_add_column(&table, (struct table_column){ .style = STYLE_DIM });
	table_add_column(&table, (struct table_column){ .shortening = SHORTEN_PATH });
	for (size_t i = 0; i < shown; i++) {
		const struct overview_binary *binary = &overview->binaries.items[i];
		const struct perf_build_id *id = &binary->build_id;

		human_add_hex_bytes(&page->line, (struct bytes){ id->bytes, id->size });
		table_add(&table, id->size ? text_string(&page->line) : "-");
		table_add(&table, binary->path);
		text_clear(&page->line);
	}
	table_print(&table, page->out);
}

void info_print_text(struct output *out, const struct info *info, uint64_t top)
{
	const struct perf_file *file = info->file;
	const struct overview *overview = &info->overview;
	struct page page = { out };

	print_file(&page, file, &overview->summary);
	print_machine(&page, file);
	print_duration(&page, file, overview);
	print_events(&page, file, overview);
	print_trace(&page, file, overview);
	print_cpus(&page, overview);
	print_tasks(&page, overview, top);
	print_records(&page, &overview->summary);
	print_losses(&page, file, overview);
	print_binaries(&page, overview, top);
	out->text.failed |= page.line.failed;
	text_deinit(&page.line);
}
