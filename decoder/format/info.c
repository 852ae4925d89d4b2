#include "decoder/format/info.h"

#include "base/cleanup.h"
#include "decoder/format/quality/problems.h"

bool info_init(struct info *info, const char *path, struct writer *out, struct error *err)
{
	AUTO(problems_deinit) struct problems problems = { 0 };

	*info = (struct info){ perf_file_open(path, err) };
	if (!info->file)
		return false;
	problems_add_events(&problems, info->file);
	problems_warn(&problems, out);
	return overview_init(&info->overview, info->file, err);
}

void info_deinit(struct info *info)
{
	overview_deinit(&info->overview);
	perf_file_destroy(info->file);
}

#define LOSS(field) #field, offsetof(struct overview_losses, field)

const struct loss_kind loss_kinds[] = {
	{ LOSS(records), "records lost to a full buffer", "raise perf record -m" },
	{ LOSS(samples), "samples lost by the hardware or its driver",
	  "record fewer precise events at a time" },
	{ LOSS(truncated_trace), "trace lost to a full buffer", "raise perf record -m,PAGES" },
	{ LOSS(partial_trace), "trace buffers with holes" },
	{ LOSS(trace_collisions), "trace buffers with collisions" },
	{ LOSS(trace_errors), "trace errors that perf recorded" },
	{ LOSS(throttles), "pauses because samples came too fast", "sample less often" },
	{ LOSS(map_timeouts), "processes with maps missing",
	  "raise perf record --proc-map-timeout" },
	{ LOSS(malformed_records), "malformed records" },
	{ LOSS(orphaned_records), "records of no known event" },
	{ 0 },
};

const char *info_form_name(const struct perf_file *file)
{
	static const char *const names[] = {
		[PERF_FORM_FILE] = "file",
		[PERF_FORM_PIPE] = "pipe",
		[PERF_FORM_DIRECTORY] = "directory",
	};

	return names[file->form];
}
