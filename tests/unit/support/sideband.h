/*
 * A machine that tests feed with records that they build, and the files that its images come from.
 */
#pragma once

#include "decoder/image/store.h"
#include "decoder/machine/machine.h"
#include "perfdata/file.h"
#include "perfdata/record.h"
#include "tests/unit/support/test.h"

struct sideband {
	/* A test may change these until its first record. */
	struct perf_file file;
	struct perf_event event;
	struct image_search search;
	/* It may change this at any time: it goes with the records that follow. */
	struct perf_sample_id id;

	char folder[256]; /* is searched as a symfs */
	const char *symfs;
	struct image_store *images;
	struct machine *machine;
};

int sideband_setup(void **state);
int sideband_teardown(void **state);
/* The test finds its struct sideband in *state. */
#define sideband_test(test) cmocka_unit_test_setup_teardown(test, sideband_setup, sideband_teardown)

/* Writes a file under the folder, and returns a path that lasts as long as the test. */
const char *sideband_write_file(struct sideband *s, const char *name, const void *data,
				size_t size);

/* The machine, which is created on first use. */
struct machine *sideband_machine(struct sideband *s);
const struct machine *sideband_seal(struct sideband *s);

/*
 * Applies a record. `layout` has a letter for each further argument: b, h and w for an int of 8, 16
 * and 32 bits, q for a uint64_t, s for a string with its terminator, and r for one without.
 */
void feed(struct sideband *s, uint64_t time, uint32_t type, uint16_t misc, const char *layout, ...);

void feed_comm(struct sideband *s, uint64_t time, int pid, int tid, const char *comm);
void feed_exec(struct sideband *s, uint64_t time, int pid, const char *comm);
void feed_fork(struct sideband *s, uint64_t time, int pid, int tid, int parent);
/* Executable. Pid -1 is the kernel. */
void feed_mmap(struct sideband *s, uint64_t time, int pid, uint64_t start, uint64_t size,
	       uint64_t pgoff, const char *path);

/* The name of what a process had at an address, or "nothing". */
const char *name_at(const struct machine *machine, int pid, uint64_t address, uint64_t time);
