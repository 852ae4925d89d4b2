#include "cmd/output/output.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/output/message.h"
#include "cmd/output/readers.h"

void output_erase_progress(struct output *out)
{
	if (out->shows_progress)
		fputs(TERMINAL_ERASE_LINE, stderr);
	out->shows_progress = false;
}

static void begin(struct output *out)
{
	out->has_begun = true;
	output_erase_progress(out);
	if (out->may_page && pager_start(&out->pager))
		out->fd = out->pager.fd;
}

/* So that we and the reader need not take turns. It fails if it is no pipe, which does no harm. */
static void widen_pipe(int fd)
{
	enum { PIPE_SIZE = 1 << 20 };

	if (fcntl(fd, F_GETPIPE_SZ) < PIPE_SIZE)
		fcntl(fd, F_SETPIPE_SZ, PIPE_SIZE);
}

static bool write_all(struct writer *writer, const void *start, size_t size)
{
	struct output *out = CONTAINER_OF(writer, struct output, writer);
	const char *bytes = start;

	if (!out->has_begun)
		begin(out);
	if (size >= WRITER_BATCH_SIZE && !out->is_wide) {
		out->is_wide = true;
		widen_pipe(out->fd);
	}
	while (size && !out->write_errno) {
		ssize_t written = write(out->fd, bytes, size);

		if (written >= 0) {
			bytes += written;
			size -= (size_t)written;
		} else if (errno == EAGAIN) {
			poll(&(struct pollfd){ .fd = out->fd, .events = POLLOUT }, 1, -1);
		} else if (errno != EINTR) {
			out->write_errno = errno;
		}
	}
	return !out->write_errno;
}

static void warn(struct writer *writer, struct sentence *message)
{
	if (!CONTAINER_OF(writer, struct output, writer)->quiet)
		message_print("warning: %s", text_string(&message->text));
}

/* This holds even for a file that standard output leads to. */
static bool limit_readers(struct writer *writer, const char *path)
{
	struct output *out = CONTAINER_OF(writer, struct output, writer);
	mode_t allowed = path ? mode_allowed_for_copy(out->fd, path) : S_IRWXU;
	struct stat status;

	if (out->file.temporary_path) {
		out->file.mode &= allowed;
		return true;
	}
	if (fstat(out->fd, &status) != 0 || !S_ISREG(status.st_mode))
		return true;

	mode_t mode = status.st_mode & ACCESSPERMS;

	return !(mode & ~allowed) || fchmod(out->fd, mode & allowed) == 0;
}

bool output_init(struct output *out, const struct output_options *options, struct error *err)
{
	*out = (struct output){
		.writer = { .write = write_all, .warn = warn, .limit_readers = limit_readers },
		.quiet = options->quiet,
		.fd = STDOUT_FILENO
	};
	/* Whoever started us may have ignored the first. The second would hide a failed write. */
	signal(SIGPIPE, SIG_DFL);
	signal(SIGXFSZ, SIG_IGN);
	if (options->path && strcmp(options->path, "-") != 0) {
		if (!staged_file_init(&out->file, options->path, err))
			return false;
		out->path = options->path;
		out->fd = out->file.fd;
	}
	out->terminal = terminal_of(out->fd);
	out->writer.styles = out->terminal.colour ? terminal_styles : NULL;
	out->may_page = !out->path && !options->no_pager && terminal_is_capable(out->fd);
	return true;
}

static bool fits_on_screen(const struct output *out)
{
	size_t rows = 1; /* for the prompt */

	for (size_t i = 0; i < out->text.length && rows <= out->terminal.rows; i++)
		rows += out->text.data[i] == '\n';
	return rows <= out->terminal.rows;
}

static void flush_last(struct output *out)
{
	out->may_page = out->may_page && !fits_on_screen(out);
	writer_flush(&out->writer);
}

static void release(struct output *out)
{
	pager_wait(&out->pager);
	if (out->path)
		staged_file_deinit(&out->file);
	text_deinit(&out->text);
}

bool output_finish(struct output *out, struct error *err)
{
	bool ok = true;

	flush_last(out);
	if (out->path && !writer_has_failed(&out->writer) && !staged_file_commit(&out->file))
		out->write_errno = errno;
	errno = out->write_errno;
	if (errno)
		ok = error_errno(err, "cannot write to %s",
				 out->path ? out->path : "standard output");
	else if (out->text.failed)
		ok = error_no_memory(err);
	release(out);
	return ok;
}

void output_abandon(struct output *out)
{
	flush_last(out);
	release(out);
}
