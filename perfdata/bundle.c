#include "perfdata/bundle.h"

#include <inttypes.h>

#include "base/cleanup.h"
#include "base/lines.h"
#include "perfdata/file.h"

static bool check_version(const struct tar_member *manifest, struct error *err)
{
	struct lines lines = lines_over(manifest ? manifest->bytes : (struct bytes){ 0 });
	struct bytes line = { 0 };
	struct bytes magic = lines_next(&lines, &line) ? line_take_word(&line) : line;
	uint64_t version;

	if (magic.size != strlen(BUNDLE_MAGIC) ||
	    memcmp(magic.data, BUNDLE_MAGIC, magic.size) != 0 || !word_to_decimal(line, &version))
		return error_set(err, "is a tar archive that `ptdecode pack` did not make; extract "
				      "it, and name the recording in it");
	return version == BUNDLE_VERSION ||
	       error_set(err,
			 "is a bundle of version %" PRIu64
			 ", and %d is the latest known; use a later ptdecode",
			 version, BUNDLE_VERSION);
}

bool perf_bundle_load(struct perf_file *file, int fd, const char **folder, struct error *err)
{
	struct archive *bundle = ARENA_NEW(&file->arena, struct archive);

	if (!bundle) {
		close(fd);
		return error_no_memory(err);
	}
	file->bundle = bundle;
	if (!archive_init(bundle, file->name, fd, err))
		return error_wrap(err, "is not a usable bundle");
	if (!check_version(tar_find(&bundle->index, BUNDLE_MANIFEST), err))
		return false;

	const struct tar_member *header = tar_find(&bundle->index, BUNDLE_RECORDING);

	*folder = NULL;
	file->form = PERF_FORM_FILE;
	if (!header && (header = tar_find(&bundle->index, BUNDLE_RECORDING "/data"))) {
		file->form = PERF_FORM_DIRECTORY;
		if (!(*folder = arena_printf(&file->arena, "%s/" BUNDLE_RECORDING, file->name)))
			return error_no_memory(err);
	}
	if (!header)
		return error_set(err, "is not a usable bundle: it holds no " BUNDLE_RECORDING);
	file->parts.items[0].bytes = header->bytes;
	return true;
}
