#include "decoder/format/report/saved/file.h"

#include <errno.h>
#include <fcntl.h>

#include "base/cleanup.h"
#include "decoder/format/report/saved/parse.h"
#include "perfdata/file.h"

/* tee() copies from a pipe without consuming, so a recording is still whole for its reader. */
static ssize_t peek(int fd, void *buffer, size_t size)
{
	ssize_t count = pread(fd, buffer, size, 0);
	int copy[2];

	if (count >= 0 || errno != ESPIPE || pipe2(copy, O_CLOEXEC) != 0)
		return count;
	if ((count = tee(fd, copy[1], size, 0)) > 0)
		count = read(copy[0], buffer, size);
	close(copy[0]);
	close(copy[1]);
	return count;
}

static const struct unpack_goal report_goal = { "recording or saved report", json_is_likely };

static bool is_report_or_recording(struct bytes start)
{
	return json_is_likely(start) || perf_recording_goal.is_met_by(start);
}

static bool look_inside(struct saved_file *file, struct error *err)
{
	static const struct unpack_goal either = { .is_met_by = is_report_or_recording };

	file->is_consumed = lseek(file->fd, 0, SEEK_CUR) < 0;
	if (!(file->is_consumed ? unpack_map_stream(file->fd, &either, &file->contents, err)
				: mapped_file_init_fd(&file->contents, file->fd, err)))
		return error_wrap(err, "%s", file->name);
	file->holds_json =
		unpack_look_for(&perf_recording_goal, file->contents.bytes) == UNPACK_HOLDS_OTHER;
	return true;
}

bool saved_file_init(struct saved_file *file, const char *path, struct error *err)
{
	bool is_stdin = strcmp(path, "-") == 0;
	uint8_t start[256];

	*file = (struct saved_file){
		.name = is_stdin ? "standard input" : path,
		.fd = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC),
	};
	if (file->fd < 0)
		return error_errno(err, "%s", file->name);

	ssize_t count = peek(file->fd, start, sizeof(start));

	/* What cannot be looked at is a folder, or else a socket or a terminal. */
	if (count < 0)
		file->holds_json = errno != EISDIR;
	else
		file->holds_json = !count || json_is_likely((struct bytes){ start, (size_t)count });
	return count <= 0 || is_report_or_recording((struct bytes){ start, (size_t)count }) ||
	       look_inside(file, err);
}

void saved_file_deinit(struct saved_file *file)
{
	mapped_file_deinit(&file->contents);
	cleanup_close(&file->fd);
}

static bool read_packed(struct saved_reports *reports, const struct saved_file *file,
			struct error *err)
{
	AUTO(unpacked_deinit) struct unpacked unpacked;

	if (!unpacked_init(&unpacked, file->contents.bytes, &report_goal, err))
		return error_wrap(err, "%s", file->name);
	if (unpacked.is_damaged)
		return error_set(err, ERROR_BAD_INPUT,
				 "%s: is a %s file that is damaged or cut short; copy it again",
				 file->name, unpacked.wrapper);
	return saved_reports_parse(reports, unpacked.bytes, file->name, err);
}

bool saved_reports_read(struct saved_reports *reports, const struct saved_file *file,
			struct error *err)
{
	AUTO(text_deinit) struct text text = { 0 };
	char block[1 << 16];

	if (file->contents.bytes.size)
		return read_packed(reports, file, err);
	for (ssize_t count; (count = read(file->fd, block, sizeof(block)));) {
		if (count < 0 && errno != EINTR)
			return error_errno(err, "%s", file->name);
		text_add_bytes(&text, block, (size_t)MAX(count, 0));
		if (text.failed)
			return error_no_memory(err);
	}
	return saved_reports_parse(reports, text_bytes(&text), file->name, err);
}
