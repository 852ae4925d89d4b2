#include "tests/ptgen/support/files.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/cleanup.h"
#include "base/mapped_file.h"
#include "tests/ptgen/support/fatal.h"

struct bytes file_read(const char *path)
{
	struct mapped_file file;
	struct error err;

	if (!mapped_file_init(&file, path, &err))
		fatal("%s: %s", path, err.message);
	return file.bytes;
}

FILE *file_create(const char *folder, const char *name)
{
	AUTO_FREE char *path = format_string("%s/%s", folder, name);

	for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
		*slash = 0;
		mkdir(path, 0777);
		*slash = '/';
	}

	FILE *file = fopen(path, "wb");

	if (!file)
		fatal("cannot create %s: %s", path, strerror(errno));
	return file;
}

struct bytes bytes_of_text(const struct text *text)
{
	ALLOCATED(!text->failed);
	return (struct bytes){ (const uint8_t *)text->data, text->length };
}

void file_append(FILE *file, struct text *text)
{
	if (bytes_of_text(text).size)
		fwrite(text->data, 1, text->length, file);
	text_clear(text);
}

void file_close(FILE *file)
{
	if (ferror(file) || fclose(file))
		fatal("cannot write the case: %s", strerror(errno));
}

void file_write(const char *folder, const char *name, struct bytes contents)
{
	FILE *file = file_create(folder, name);

	fwrite(contents.data, 1, contents.size, file);
	file_close(file);
}
