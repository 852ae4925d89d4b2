#include "tests/unit/support/sideband.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

int sideband_setup(void **state)
{
	struct sideband *s = calloc(1, sizeof(*s));
	const char *temporary = getenv("TMPDIR");

	assert_non_null(s);
	snprintf(s->folder, sizeof(s->folder), "%s/sideband-XXXXXX",
		 temporary ? temporary : "/tmp");
	s->symfs = mkdtemp(s->folder);
	assert_non_null(s->symfs);
	s->search =
		(struct image_search){ .symfs = &s->symfs, .symfs_count = 1, .buildid_dir = "" };
	s->file.timed = true;
	s->file.events.items = &s->event;
	s->file.events.count = 1;
	s->id = (struct perf_sample_id){ .pid = -1, .tid = -1, .cpu = -1 };
	*state = s;
	return 0;
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk)
{
	return remove(path);
}

int sideband_teardown(void **state)
{
	struct sideband *s = *state;
	int status = nftw(s->folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);

	machine_destroy(s->machine);
	image_store_destroy(s->images);
	vector_deinit(&s->file.features.build_ids);
	vector_deinit(&s->file.features.bpf_functions);
	perf_tracepoints_deinit(&s->file.tracepoints);
	arena_deinit(&s->file.arena);
	free(s);
	return status;
}

const char *sideband_write_file(struct sideband *s, const char *name, const void *data, size_t size)
{
	char *path = arena_printf(&s->file.arena, "%s/%s", s->folder, name);
	char *last_slash = strrchr(path, '/');

	*last_slash = 0;
	mkdir(path, 0700);
	*last_slash = '/';

	FILE *file = fopen(path, "wb");

	assert_non_null(file);
	assert_int_equal(fwrite(data, 1, size, file), size);
	assert_int_equal(fclose(file), 0);
	return path;
}

struct machine *sideband_machine(struct sideband *s)
{
	struct error err;

	if (!s->machine) {
		s->images = image_store_create(&s->search, &err);
		assert_non_null(s->images);
		s->machine = machine_create(&s->file, s->images, &err);
		assert_non_null(s->machine);
	}
	return s->machine;
}

const struct machine *sideband_seal(struct sideband *s)
{
	struct error err;

	assert_true(machine_seal(sideband_machine(s), &err));
	return s->machine;
}

static void add_little_endian(struct text *body, uint64_t value, size_t size)
{
	for (size_t i = 0; i < size; i++)
		text_add_char(body, (char)(value >> 8 * i));
}

void feed(struct sideband *s, uint64_t time, uint32_t type, uint16_t misc, const char *layout, ...)
{
	struct text body = { 0 };
	struct error err;
	va_list fields;

	va_start(fields, layout);
	for (; *layout; layout++) {
		if (*layout == 's' || *layout == 'r') {
			const char *string = va_arg(fields, const char *);

			text_add_bytes(&body, string, strlen(string) + (*layout == 's'));
		} else if (*layout == 'q') {
			add_little_endian(&body, va_arg(fields, uint64_t), 8);
		} else {
			add_little_endian(&body, va_arg(fields, int),
					  *layout == 'w' ? 4 : 1 + (*layout == 'h'));
		}
	}
	va_end(fields);

	struct perf_record record = {
		.type = type,
		.misc = misc,
		.swapped = HOST_IS_BIG_ENDIAN,
		.transient = true,
		.body = { (const uint8_t *)body.data, body.length },
		.event = &s->event,
		.id = s->id,
		.when = time,
	};

	assert_true(machine_apply(sideband_machine(s), &record, &err));
	text_deinit(&body);
}

void feed_comm(struct sideband *s, uint64_t time, int pid, int tid, const char *comm)
{
	feed(s, time, PERF_RECORD_COMM, 0, "wws", pid, tid, comm);
}

void feed_exec(struct sideband *s, uint64_t time, int pid, const char *comm)
{
	feed(s, time, PERF_RECORD_COMM, PERF_MISC_COMM_EXEC, "wws", pid, pid, comm);
}

void feed_fork(struct sideband *s, uint64_t time, int pid, int tid, int parent)
{
	feed(s, time, PERF_RECORD_FORK, 0, "wwwwq", pid, parent, tid, parent, time);
}

void feed_mmap(struct sideband *s, uint64_t time, int pid, uint64_t start, uint64_t size,
	       uint64_t pgoff, const char *path)
{
	feed(s, time, PERF_RECORD_MMAP, pid == -1 ? PERF_CPUMODE_KERNEL : PERF_CPUMODE_USER,
	     "wwqqqs", pid, pid, start, size, pgoff, path);
}

const char *name_at(const struct machine *machine, int pid, uint64_t address, uint64_t time)
{
	const struct address_space *space = machine_task(machine, pid, pid, time).space;
	const struct mapping *mapping = machine_find_mapping(machine, space, address, time);

	return mapping ? mapping->name : "nothing";
}
