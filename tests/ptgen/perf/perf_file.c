#include "tests/ptgen/perf/perf_file.h"

#include "base/cleanup.h"
#include "tests/ptgen/perf/encode.h"
#include "tests/ptgen/perf/features.h"
#include "tests/ptgen/support/clock.h"
#include "tests/ptgen/support/fatal.h"
#include "tests/ptgen/support/files.h"

/* The records that perf adds to the kernel's. */
enum {
	FINISHED_ROUND = 68,
	ID_INDEX = 69,
	AUXTRACE_INFO = 70,
	AUXTRACE = 71,
	THREAD_MAP = 73,
	CPU_MAP = 74,
	TIME_CONV = 79,
	FINISHED_INIT = 82,
};

enum { HEADER_SIZE = 104, AUXTRACE_INTEL_PT = 1, CPU_MAP_LIST = 0 };
enum { NO_SWITCHES = 0, TASK_SWITCHES = 2, CPU_WIDE_SWITCHES = 3 };

#define KERNEL_START 0xffffffff81000000
#define UNTRACED_KERNEL_SIZE 0xe00000
#define READ_DELAY microseconds(15) /* from one buffer to the next */
#define AT_THE_END UINT64_MAX

/* perf's place in one ring and its trace. */
struct reader {
	const struct ring *ring;
	const struct text *trace;
	int index, cpu, tid;
	size_t next_entry;
	struct ring_entry done;
};

static void add_words_record(struct text *out, uint32_t type, const uint64_t *words, size_t count)
{
	size_t start = record_begin(out, type, 0);

	text_add_bytes(out, words, count * sizeof(*words));
	record_end(out, start);
}

static void add_time_conversion(struct text *out)
{
	const uint64_t words[] = { PERF_TIME_SHIFT, PERF_TIME_MULT, PERF_TIME_ZERO, 0, 0, 1 };

	add_words_record(out, TIME_CONV, words, ARRAY_SIZE(words));
}

static void add_id_index(struct text *out, const struct record_mode *mode,
			 const struct reader *readers)
{
	size_t start = record_begin(out, ID_INDEX, 0);

	add_u64(out, event_count(mode) * mode->buffers);
	for (unsigned event = 0; event < event_count(mode); event++)
		for (unsigned i = 0; i < mode->buffers; i++) {
			add_u64(out, event_id(mode, event, i));
			add_u64(out, i);
			add_u64(out, readers[i].cpu);
			add_u64(out, event == SWITCH_EVENT ? -1 : readers[i].tid);
		}
	record_end(out, start);
}

static void add_trace_info(struct text *out, const struct record_mode *mode)
{
	uint64_t switches = mode->unprivileged ? TASK_SWITCHES : CPU_WIDE_SWITCHES;
	const uint64_t words[] = {
		AUXTRACE_INTEL_PT,
		INTEL_PT_PMU,
		PERF_TIME_SHIFT,
		PERF_TIME_MULT,
		PERF_TIME_ZERO,
		true, /* the three above are valid */
		CONFIG_TSC,
		CONFIG_NORETCOMP,
		mode->no_switches ? NO_SWITCHES : switches,
		mode->snapshot,
		!mode->per_thread,
		CONFIG_MTC,
		15 << CONFIG_MTC_PERIOD_SHIFT,
		2 * TSC_PER_CRYSTAL_TICK, /* over the next */
		2,
		CONFIG_CYC,
		TSC_RATIO,
		0, /* no address filter */
		0, /* no event trace */
	};

	add_words_record(out, AUXTRACE_INFO, words, ARRAY_SIZE(words));
}

static void add_kernel_map(struct text *out, const struct record_mode *mode, uint64_t text_end)
{
	size_t start = record_begin(out, PERF_RECORD_MMAP, PERF_RECORD_MISC_KERNEL);

	add_u32(out, -1);
	add_u32(out, 0);
	add_u64(out, KERNEL_START);
	add_u64(out, text_end ? text_end - KERNEL_START : UNTRACED_KERNEL_SIZE);
	add_u64(out, KERNEL_START);
	add_padded(out, "[kernel.kallsyms]_text", 8);
	add_blank_sample_id(out, mode);
	record_end(out, start);
}

static void add_thread_and_cpu_maps(struct text *out, const struct record_mode *mode,
				    const struct reader *readers)
{
	unsigned threads = mode->per_thread ? mode->buffers : 1;
	unsigned cpus = mode->per_thread ? 1 : mode->buffers;
	size_t start = record_begin(out, THREAD_MAP, 0);

	add_u64(out, threads);
	for (unsigned i = 0; i < threads; i++) {
		add_u64(out, readers[i].tid);
		add_padded(out, "", 16);
	}
	record_end(out, start);

	start = record_begin(out, CPU_MAP, 0);
	add_u16(out, CPU_MAP_LIST);
	add_u16(out, cpus);
	for (unsigned i = 0; i < cpus; i++)
		add_u16(out, readers[i].cpu);
	text_repeat(out, 0, -out->length % 8);
	record_end(out, start);
}

/* The records that perf makes up before it starts recording. */
static void add_preamble(struct text *out, const struct record_mode *mode,
			 const struct reader *readers, const struct workload *workload)
{
	add_time_conversion(out);
	add_id_index(out, mode, readers);
	if (!mode->lbr_depth)
		add_trace_info(out, mode);
	if (!mode->unprivileged)
		add_kernel_map(out, mode, workload->kernel_text_end);
	add_thread_and_cpu_maps(out, mode, readers);
	/* The processes exist already, waiting to exec. */
	vector_for_each(task, &workload->launched) {
		if (task->tid != task->pid)
			continue;

		size_t start = record_begin(out, PERF_RECORD_COMM, 0);

		add_comm(out, *task, "perf-exec");
		add_blank_sample_id(out, mode);
		record_end(out, start);
	}
	add_words_record(out, FINISHED_INIT, NULL, 0);
}

static void copy_trace(FILE *file, const struct reader *reader, size_t from, uint64_t now,
		       struct text *aux_index)
{
	AUTO(text_deinit) struct text record = { 0 };
	size_t size = reader->done.trace_end - from;

	record_begin(&record, AUXTRACE, 0);
	add_u64(&record, size);
	add_u64(&record, from);
	add_u64(&record, tsc_at(now == AT_THE_END ? reader->done.now + READ_DELAY : now));
	add_u32(&record, reader->index);
	add_u32(&record, reader->tid);
	add_u32(&record, reader->cpu);
	add_u32(&record, 0);
	record_end(&record, 0);
	add_u64(aux_index, ftell(file));
	add_u64(aux_index, record.length);
	file_append(file, &record);
	fwrite(bytes_of_text(reader->trace).data + from, 1, size, file);
}

/* Copies out what a ring and its trace buffer hold at `now`. */
static void read_ring(FILE *file, const struct record_mode *mode, struct reader *reader,
		      uint64_t now, struct text *aux_index)
{
	const struct ring *ring = reader->ring;
	const struct ring_entry before = reader->done, *after = &reader->done;

	while (reader->next_entry < ring->entries.count &&
	       ring->entries.items[reader->next_entry].now <= now)
		reader->done = ring->entries.items[reader->next_entry++];
	if (after->records_end > before.records_end)
		fwrite(bytes_of_text(&ring->records).data + before.records_end, 1,
		       after->records_end - before.records_end, file);
	if (after->trace_end == before.trace_end || mode->lbr_depth)
		return;

	/* A snapshot is the whole buffer, old bytes and all. */
	size_t oldest = after->trace_end - MIN(after->trace_end, 4 * mode->chunk_kib << 10);

	copy_trace(file, reader, mode->snapshot ? oldest : before.trace_end, now, aux_index);
}

static int compare_times(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* A round per wakeup, and one at the end. Within a round, records are not in time order. */
static void write_rounds(FILE *file, struct rings *rings, struct reader *readers,
			 struct text *aux_index)
{
	AUTO(text_deinit) struct text record = { 0 };
	uint64_t now = 0;

	ALLOCATED(vector_push(&rings->wakeups, AT_THE_END));
	vector_sort(&rings->wakeups, compare_times);
	vector_for_each(wakeup, &rings->wakeups) {
		now = MAX(now, *wakeup);
		for (unsigned i = 0; i < rings->mode->buffers; i++) {
			now = add_saturating(now, READ_DELAY);
			read_ring(file, rings->mode, &readers[i], now, aux_index);
		}
		add_words_record(&record, FINISHED_ROUND, NULL, 0);
		file_append(file, &record);
	}
}

static struct reader *create_readers(const struct rings *rings, const struct trace_unit *units,
				     const struct workload *workload)
{
	const struct record_mode *mode = rings->mode;
	struct reader *readers = allocate_zeroed(mode->buffers, sizeof(*readers));

	for (int i = 0; i < (int)mode->buffers; i++) {
		int tid = workload->launched.items[mode->per_thread ? i : 0].tid;

		readers[i] = (struct reader){
			.ring = &rings->items[i],
			.trace = &units[i].output,
			.index = i,
			.cpu = mode->per_thread ? -1 : i,
			.tid = is_system_wide(mode) ? -1 : tid,
		};
	}
	return readers;
}

/* Returns the offset of the attributes, which follow the ids. */
static uint64_t add_ids_and_attrs(struct text *out, const struct record_mode *mode)
{
	uint64_t ids = out->length, ids_size = mode->buffers * sizeof(uint64_t);

	for (unsigned event = 0; event < event_count(mode); event++)
		add_event_ids(out, mode, event);

	uint64_t attrs = out->length;

	for (unsigned event = 0; event < event_count(mode); event++) {
		add_event_attr(out, mode, event);
		add_u64(out, ids + event * ids_size);
		add_u64(out, ids_size);
	}
	return attrs;
}

void perf_file_write(const char *folder, struct rings *rings, const struct trace_unit *units,
		     const struct workload *workload, const struct binaries *binaries)
{
	const struct record_mode *mode = rings->mode;
	AUTO_FREE struct reader *readers = create_readers(rings, units, workload);
	AUTO(text_deinit) struct text out = { 0 };
	AUTO(text_deinit) struct text aux_index = { 0 };
	FILE *file = file_create(folder, "perf.data");

	text_repeat(&out, 0, HEADER_SIZE);

	uint64_t attrs = add_ids_and_attrs(&out, mode);
	uint64_t data = out.length;

	add_preamble(&out, mode, readers, workload);
	file_append(file, &out);
	write_rounds(file, rings, readers, &aux_index);

	uint64_t data_end = ftell(file);
	uint64_t features = features_write(file, mode, binaries, workload->command, &aux_index);
	const uint64_t header[] = {
		HEADER_SIZE, ATTR_SIZE + 16, attrs, data - attrs, data, data_end - data, 0,
		0,	     features,
	};

	rewind(file);
	fputs("PERFILE2", file);
	fwrite(header, sizeof(header), 1, file);
	file_close(file);
}
