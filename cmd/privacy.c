#include "cmd/privacy.h"

#include <limits.h>
#include <stdio.h>

static void add_file_in(struct readers *readers, const char *folder, const char *name)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", folder, name);
	readers_add_file(readers, path);
}

struct readers privacy_of_recording(const struct output *out, const struct perf_file *file,
				    const char *path)
{
	const struct container *archive = &file->archive;
	struct readers readers;

	readers_init(&readers, out->fd);
	readers_add_file(&readers, strcmp(path, "-") == 0 ? "/dev/stdin" : path);
	if (archive->name && !archive->unpacked) {
		readers_add_file(&readers, archive->name);
		vector_for_each(member, &archive->index.members)
			add_file_in(&readers, archive->name, member->name);
	} else if (file->directory && !archive->name) {
		readers_add_file(&readers, file->directory);
		vector_for_each(part, &file->parts)
			add_file_in(&readers, file->directory, part->name ?: "data");
	}
	return readers;
}

uint64_t privacy_sample_types(const struct perf_file *file)
{
	uint64_t types = 0;

	vector_for_each(event, &file->events)
		types |= event->attr.sample_type;
	return types;
}

void privacy_protect_listing(struct output *out, const struct perf_file *file, const char *path)
{
	if (file && (privacy_sample_types(file) & (PERF_SAMPLE_STACK_USER | PERF_SAMPLE_RAW |
						   PERF_SAMPLE_REGS_USER | PERF_SAMPLE_REGS_INTR)))
		output_limit_readers(out, privacy_of_recording(out, file, path));
}
