#include "perfdata/bundle.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "base/cleanup.h"
#include "base/lines.h"
#include "perfdata/file.h"

/* 0 if it is no manifest. */
static uint64_t version_of(struct bytes manifest)
{
	struct lines lines = lines_over(manifest);
	struct bytes line = { 0 };
	struct bytes magic = lines_next(&lines, &line) ? line_take_word(&line) : line;
	uint64_t version;

	return magic.size == strlen(BUNDLE_MAGIC) &&
			       memcmp(magic.data, BUNDLE_MAGIC, magic.size) == 0 &&
			       word_to_decimal(line, &version)
		       ? version
		       : 0;
}

static uint64_t version_in(const struct container_index *index)
{
	const struct container_member *manifest = container_index_find(index, BUNDLE_MANIFEST);

	return manifest ? version_of(manifest->bytes) : 0;
}

bool perf_bundle_has_manifest(const struct container_index *index)
{
	return version_in(index);
}

bool perf_bundle_is_in(const char *folder)
{
	AUTO_CLOSE int at = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
	struct stat status;
	uint8_t start[64];

	/* perf renames the recording so when it makes the next. */
	if (at < 0 || fstatat(at, BUNDLE_MANIFEST, &status, 0) != 0 || !S_ISREG(status.st_mode) ||
	    faccessat(at, BUNDLE_RECORDING ".old", F_OK, 0) == 0)
		return false;

	AUTO_CLOSE int fd = openat(at, BUNDLE_MANIFEST, O_RDONLY | O_CLOEXEC);
	ssize_t size = fd < 0 ? 0 : read(fd, start, sizeof(start));

	return size > 0 && version_of((struct bytes){ start, (size_t)size });
}

bool perf_bundle_accept(struct perf_file *file, struct error *err)
{
	uint64_t version = version_in(&file->archive.index);

	if (file->unpacked.is_damaged)
		return error_set(err, ERROR_BAD_INPUT,
				 "is a bundle that is damaged or cut short; copy it again");
	if (version != BUNDLE_VERSION)
		return error_set(err, ERROR_UNSUPPORTED,
				 "is a bundle of version %" PRIu64
				 ", and %d is the latest known; use a later ptdecode",
				 version, BUNDLE_VERSION);
	file->bundle = &file->archive;
	file->wrapper = "bundle";
	return true;
}

bool perf_bundle_open_folder(struct perf_file *file, const char *folder, struct error *err)
{
	static const char *const tops[] = { BUNDLE_MANIFEST, BUNDLE_RECORDING, BUNDLE_FILES, NULL };

	if (!container_init_folder(&file->archive, folder, tops, err))
		return error_wrap(err, "is not a usable bundle");
	return perf_bundle_accept(file, err);
}
