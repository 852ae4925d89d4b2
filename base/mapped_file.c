#include "base/mapped_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/cleanup.h"
#include "base/poison.h"

static size_t offset_in_page(uint64_t offset)
{
	return offset % (size_t)sysconf(_SC_PAGESIZE);
}

static size_t rest_of_page(const uint8_t *at)
{
	return offset_in_page(-(uintptr_t)at);
}

static struct bytes fenced(const uint8_t *data, size_t size)
{
	poison(data + size, rest_of_page(data + size));
	return (struct bytes){ data, size };
}

static bool is_regular(const struct stat *status, struct error *err)
{
	if (S_ISREG(status->st_mode))
		return true;
	errno = EINVAL;
	return error_set(err, ERROR_SYSTEM,
			 S_ISDIR(status->st_mode) ? "is a folder, not a file"
						  : "is not a regular file");
}

bool mapped_file_init(struct mapped_file *file, const char *path, struct error *err)
{
	struct stat status;

	*file = (struct mapped_file){ 0 };
	/* Merely opening a device can have effects, so look first. */
	if (stat(path, &status) != 0)
		return error_errno(err, "cannot open");
	if (!is_regular(&status, err))
		return false;

	AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (fd < 0)
		return error_errno(err, "cannot open");
	return mapped_file_init_fd(file, fd, err);
}

bool mapped_file_init_fd(struct mapped_file *file, int fd, struct error *err)
{
	struct stat status;

	*file = (struct mapped_file){ 0 };
	if (fstat(fd, &status) != 0)
		return error_errno(err, "cannot read");
	if (!is_regular(&status, err))
		return false;
	if (status.st_size == 0)
		return true;

	void *data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);

	if (data == MAP_FAILED)
		return error_errno(err, "cannot map into memory");
	file->bytes = fenced(data, (size_t)status.st_size);
	return true;
}

bool mapped_file_init_range(struct mapped_file *file, int fd, uint64_t offset, size_t size,
			    struct error *err)
{
	size_t lead = offset_in_page(offset);

	*file = (struct mapped_file){ 0 };
	if (size == 0)
		return true;

	uint8_t *data = mmap(NULL, lead + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE,
			     fd, (off_t)(offset - lead));

	if (data == MAP_FAILED)
		return error_errno(err, "cannot map into memory");
	file->bytes = fenced(data + lead, size);
	return true;
}

void mapped_file_deinit(struct mapped_file *file)
{
	size_t lead = offset_in_page((uintptr_t)file->bytes.data);

	if (file->bytes.data) {
		const uint8_t *end = file->bytes.data + file->bytes.size;

		unpoison(end, rest_of_page(end));
		munmap((void *)(file->bytes.data - lead), lead + file->bytes.size);
	}
	*file = (struct mapped_file){ 0 };
}

void mapped_file_release(const struct mapped_file *file, struct bytes part)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE);
	size_t offset = (uintptr_t)part.data - (uintptr_t)file->bytes.data;

	if (offset >= file->bytes.size || part.size > file->bytes.size - offset)
		return;

	size_t start = offset / page * page;
	size_t end = (offset + part.size) / page * page;

	if (start < end)
		madvise((void *)(file->bytes.data + start), end - start, MADV_DONTNEED);
}
