/* ptgen turns execution logs into a perf.data and the truth about it: see tests/README.md. */
#include <inttypes.h>

#include "tests/ptgen/machine/machine.h"
#include "tests/ptgen/options.h"
#include "tests/ptgen/perf/perf_file.h"
#include "tests/ptgen/support/clock.h"
#include "tests/ptgen/support/fatal.h"
#include "tests/ptgen/support/files.h"
#include "tests/ptgen/truth/truth_file.h"

static void print_image(FILE *list, const struct mapping *mapping)
{
	const struct binary *binary = mapping->binary;

	if (binary->symfs_path)
		fprintf(list, "%s 0x%" PRIx64 " 0x%" PRIx64 " 0x%" PRIx64 "\n", binary->symfs_path,
			mapping->offset, MIN(mapping->size, binary->bytes.size - mapping->offset),
			mapping->start);
}

static void write_image_list(const char *folder, const struct tasks *tasks,
			     const struct kernel *kernel)
{
	FILE *list = file_create(folder, "raw/images.txt");

	if (kernel)
		print_image(list, &kernel->text);
	vector_for_each(task, tasks)
		vector_for_each(program, &(*task)->programs)
			vector_for_each(mapping, &(*program)->layout->mappings)
				print_image(list, mapping);
	file_close(list);
}

static void write_raw_traces(const char *folder, const struct record_mode *mode,
			     const struct trace_unit *units, const struct tasks *tasks)
{
	for (unsigned i = 0; i < mode->buffers; i++)
		if (units[i].output.length)
			file_write(folder,
				   mode->per_thread
					   ? format_string("raw/tid%d.pt", tasks->items[i]->id.tid)
					   : format_string("raw/cpu%u.pt", i),
				   bytes_of_text(&units[i].output));
}

static void write_times(const char *folder, const struct tally *tally,
			const struct binaries *binaries)
{
	FILE *list = file_create(folder, "times.txt");

	vector_for_each(binary, binaries)
		map_for_each(place, &tally->cycles_by_address[(*binary)->index])
			fprintf(list, "%" PRIx64 " %.3f %s\n", place->key,
				place->value * 10 / CORE_RATIO, (*binary)->name);
	file_close(list);
}

static struct workload describe_workload(const struct tasks *tasks, const struct kernel *kernel)
{
	struct workload workload = {
		.command = tasks->items[0]->replay->layout->program_name,
		.kernel_text_end = kernel ? kernel_symbol(kernel, "_etext") : 0,
	};

	vector_for_each(task, tasks)
		if ((*task)->birth != CLONED)
			ALLOCATED(vector_push(&workload.launched, (*task)->id));
	return workload;
}

static struct trace_unit *create_trace_units(const struct record_mode *mode)
{
	struct trace_unit *units = allocate_zeroed(mode->buffers, sizeof(*units));

	for (unsigned i = 0; i < mode->buffers; i++)
		units[i].config = mode->trace;
	return units;
}

static void generate(const struct options *options, const struct tasks *tasks,
		     struct kernel *kernel, const struct binaries *binaries, struct random *random)
{
	const struct record_mode *mode = &options->mode;
	const struct workload workload = describe_workload(tasks, kernel);
	struct trace_unit *units = create_trace_units(mode);
	struct rings rings;
	struct tally tally;
	struct cpu model = { .disturbances = &options->disturbances,
			     .random = random,
			     .rings = &rings,
			     .tally = &tally };

	if (mode->per_thread && workload.launched.count < tasks->count)
		fatal("--per-thread does not follow new threads and processes");
	rings_init(&rings, mode);
	tally_init(&tally, tasks->count, mode->cpus, binaries->count);
	if (options->times)
		tally.cycles_by_address =
			allocate_zeroed(binaries->count, sizeof(struct address_cycles));
	if (mode->lbr_depth || options->disturbances.checkpoint)
		model.stack_log = file_create(options->out, "stacks.jsonl");
	machine_run(&model, tasks, units, kernel);
	if (model.stack_log)
		file_close(model.stack_log);

	perf_file_write(options->out, &rings, units, &workload, binaries);
	vector_for_each(binary, binaries)
		file_write(options->out, (*binary)->symfs_path, (*binary)->bytes);
	if (options->times)
		write_times(options->out, &tally, binaries);
	if (options->raw) {
		write_image_list(options->out, tasks, kernel);
		write_raw_traces(options->out, mode, units, tasks);
	}
	for (unsigned i = 0; i < mode->buffers; i++)
		tally.trace_bytes += units[i].output.length;
	/* Last, because make takes it for a sign that the case is whole. */
	truth_file_write(options->out, &tally, tasks, binaries, mode);
}

int main(int argc, char **argv)
{
	struct options options = options_parse(argv + 1);
	struct random random = { options.seed };
	struct binaries binaries = { .root = options.root };
	struct kernel *kernel = options.vmlinux ? kernel_create(&binaries, options.vmlinux) : NULL;
	struct tasks tasks = { 0 };

	for (char **log = options.logs; *log; log++)
		tasks_load(&tasks, *log,
			   options.logs_are_threads && tasks.count ? COMPANION : LAUNCHED,
			   &binaries, &random);
	vector_for_each(task, &tasks)
		for (uint64_t i = 1; i < options.repeats; i++)
			task_repeat(*task, &binaries, &random);
	options.mode.buffers = options.mode.per_thread ? tasks.count : options.mode.cpus;
	generate(&options, &tasks, kernel, &binaries, &random);
	return 0;
}
