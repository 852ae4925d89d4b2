#include "decoder/format/privacy.h"

#include <limits.h>
#include <stdio.h>

static bool protect_in(struct writer *out, const char *folder, const char *name)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", folder, name);
	return writer_limit_readers(out, path);
}

bool privacy_protect(struct writer *out, const struct perf_file *file, const char *path)
{
	const struct container *archive = &file->archive;
	bool ok = writer_limit_readers(out, strcmp(path, "-") == 0 ? "/dev/stdin" : path);

	if (archive->name && !archive->unpacked) {
		ok = ok && writer_limit_readers(out, archive->name);
		vector_for_each(member, &archive->index.members)
			ok = ok && protect_in(out, archive->name, member->name);
	} else if (file->directory && !archive->name) {
		ok = ok && writer_limit_readers(out, file->directory);
		vector_for_each(part, &file->parts)
			ok = ok && protect_in(out, file->directory, part->name ?: "data");
	}
	return ok;
}

uint64_t privacy_sample_types(const struct perf_file *file)
{
	uint64_t types = 0;

	vector_for_each(event, &file->events)
		types |= event->attr.sample_type;
	return types;
}

void privacy_protect_listing(struct writer *out, const struct perf_file *file, const char *path)
{
	if (file && (privacy_sample_types(file) & (PERF_SAMPLE_STACK_USER | PERF_SAMPLE_RAW |
						   PERF_SAMPLE_REGS_USER | PERF_SAMPLE_REGS_INTR)))
		privacy_protect(out, file, path);
}
