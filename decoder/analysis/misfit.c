#include "decoder/analysis/misfit.h"

#include <sys/stat.h>
#include <sys/utsname.h>

#include "base/cleanup.h"

static const struct {
	const char *name, *explanation;
} misfits[] = {
	[MISFIT_MAPPING] = { "mapping",
			     "its code has another size or offset than what was mapped" },
	[MISFIT_NEWER] = { "newer", "it was changed after the recording was made" },
	[MISFIT_TRACE] = { "trace", "the trace does not fit its code" },
};

const char *misfit_name(enum misfit misfit)
{
	return misfits[misfit].name;
}

const char *misfit_explanation(enum misfit misfit)
{
	return misfits[misfit].explanation;
}

static struct binary_use *suspect(const struct binary_uses *uses, struct image *image)
{
	struct binary_use *use = binary_uses_find(uses, image);

	return use && image_kind(image) == IMAGE_ELF && image_is_unverified(image) ? use : NULL;
}

DEFINE_U64_MAP(edge_map_by_image, unsigned);

/* A mapping can be split, or partly replaced, but some piece of it has each edge of the segment. */
static void weigh_mappings(struct binary_uses *uses, const struct machine *machine)
{
	AUTO(edge_map_by_image_deinit) struct edge_map_by_image met = { 0 };
	size_t count;
	const struct mapping *const *mappings = machine_mappings(machine, &count);

	for (size_t i = 0; i < count; i++) {
		const struct mapping *mapping = mappings[i];
		struct binary_use *use = mapping->executable ? suspect(uses, mapping->image) : NULL;

		if (!use)
			continue;

		unsigned *edges = edge_map_by_image_insert(&met, (uintptr_t)use->image);

		if (!edges) {
			uses->failed = true;
			return;
		}
		*edges |=
			image_code_edges(use->image, mapping->pgoff, mapping->end - mapping->start);
		use->misfit = *edges == (CODE_STARTS | CODE_ENDS) ? MISFIT_NONE : MISFIT_MAPPING;
	}
}

static bool is_later(struct timespec a, struct timespec b)
{
	return a.tv_sec != b.tv_sec ? a.tv_sec > b.tv_sec : a.tv_nsec > b.tv_nsec;
}

/* A copy has the time of its copying, so this holds only of the very file on the very machine. */
static void weigh_times(struct binary_uses *uses, const struct session *session)
{
	const struct perf_file *file = session_file(session);
	const char *path = session_options(session)->path;
	struct stat recording, binary;
	struct utsname host;

	map_for_each(entry, &uses->by_image)
		if (image_origin(entry->value.image)->was_newer_when_packed)
			entry->value.misfit = MISFIT_NEWER;
	if (!file || !file->features.hostname || uname(&host) != 0 ||
	    !string_equal(host.nodename, file->features.hostname) ||
	    stat(string_equal(path, "-") ? "/dev/stdin" : path, &recording) != 0 ||
	    !(S_ISREG(recording.st_mode) || S_ISDIR(recording.st_mode)))
		return;
	map_for_each(entry, &uses->by_image) {
		struct image *image = entry->value.image;

		if (suspect(uses, image) &&
		    string_equal(image_origin(image)->file, image_name(image)) &&
		    stat(image_name(image), &binary) == 0 &&
		    is_later(binary.st_mtim, recording.st_mtim))
			entry->value.misfit = MISFIT_NEWER;
	}
}

static void weigh_gaps(struct binary_uses *uses, const struct machine *machine,
		       const struct trace_quality *trace)
{
	vector_for_each(gap, &trace->gaps) {
		if (gap->cause != GAP_MISMATCH)
			continue;

		uint64_t time = gap->time ? gap->time : END_OF_TIME;
		struct task task = machine_task(machine, -1, gap->tid, time);
		const struct mapping *mapping =
			machine_find_mapping(machine, task.space, gap->ip, time);
		struct binary_use *use = mapping ? suspect(uses, mapping->image) : NULL;

		if (use)
			use->misfit = MISFIT_TRACE;
	}
}

void misfits_find(struct binary_uses *uses, const struct session *session,
		  const struct trace_quality *trace)
{
	weigh_mappings(uses, session_machine(session));
	weigh_times(uses, session);
	weigh_gaps(uses, session_machine(session), trace);
}
