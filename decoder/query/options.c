#include "decoder/query/options.h"

#include <fnmatch.h>

#include "decoder/query/session.h"

enum { MOST_JOBS = 1024 };

static bool set_cpu_model(void *field, const char *value, struct error *err)
{
	return x86_cpu_parse_model(value, field) ||
	       error_set(err, ERROR_ARGUMENT, "'%s' is not FAMILY/MODEL[/STEPPING], such as 6/85/4",
			 value);
}

static bool add_input_file(void *values, const char *operand, struct error *err)
{
	struct input_options *input = values;

	if (fnmatch("http*://*", operand, 0) == 0)
		return error_set(err, ERROR_ARGUMENT,
				 "%s is not a file; a server needs the '=': --debuginfod=%s",
				 operand, operand);
	return option_add_string(&input->files, operand, err);
}

static bool finish_batch_input(void *values, struct error *err)
{
	struct input_options *input = values;

	if (input->raw_pt && input->files.count)
		return error_set(err, ERROR_ARGUMENT,
				 "give either the recording %s or --raw-pt, not both",
				 input->files.items[0]);
	if (!input->raw_pt && (input->images || input->cpu_model.vendor))
		return error_set(err, ERROR_ARGUMENT,
				 "--%s describes a bare trace, so it needs --raw-pt",
				 input->images ? "images" : "cpu-model");
	return input->raw_pt || input->files.count || add_input_file(input, "perf.data", err);
}

static bool finish_input(void *values, struct error *err)
{
	const struct input_options *input = values;

	if (input->files.count > 1)
		return error_set(err, ERROR_ARGUMENT,
				 "this command reads one recording, but got %s and %s",
				 input->files.items[0], input->files.items[1]);
	return finish_batch_input(values, err);
}

static void deinit_input(void *values)
{
	struct input_options *input = values;

	vector_deinit(&input->files);
}

#define INPUT(field) offsetof(struct input_options, field)

static const struct option_row input_rows[] = {
	{ "input", 'i', "FILE", option_add_string, INPUT(files),
	  "the recording (default perf.data; - is stdin)" },
	{ "raw-pt", 0, "TRACE", option_set_string, INPUT(raw_pt), "read a bare Intel PT stream" },
	{ "images", 0, "LIST", option_set_file, INPUT(images),
	  "its code: lines of 'file offset size vaddr'" },
	{ "cpu-model", 0, "F/M[/S]", set_cpu_model, INPUT(cpu_model),
	  "its CPU's family, model and stepping" },
	{ 0 },
};

const struct option_group input_group = { "Input", input_rows, add_input_file, finish_input,
					  deinit_input };
const struct option_group batch_input_group = { "Input", input_rows, add_input_file,
						finish_batch_input, deinit_input };

static bool set_debuginfod(void *values, const char *servers, struct error *err)
{
	struct binary_options *options = values;

	options->search.debuginfod = true;
	if (servers)
		options->servers = servers;
	return true;
}

static bool finish_binaries(void *values, struct error *err)
{
	struct binary_options *options = values;
	const char *servers = getenv("DEBUGINFOD_URLS");

	if (options->servers)
		return error_set(err, ERROR_ARGUMENT,
				 "--debuginfod takes no value here; set DEBUGINFOD_URLS");
	if (options->search.debuginfod && (!servers || !*servers))
		return error_set(
			err, ERROR_ARGUMENT,
			"no server is known; give --debuginfod=URL, or set DEBUGINFOD_URLS");
	options->search.symfs = options->symfs.items;
	options->search.symfs_count = options->symfs.count;
	options->search.binaries = options->binaries.items;
	options->search.binary_count = options->binaries.count;
	return true;
}

void binary_options_deinit(void *values)
{
	struct binary_options *options = values;

	vector_deinit(&options->symfs);
	vector_deinit(&options->binaries);
}

#define BINARIES(field) offsetof(struct binary_options, field)

const struct option_row binaries_rows[] = {
	{ "symfs", 0, "DIR", option_add_folder, BINARIES(symfs),
	  "look for the recorded paths under DIR" },
	{ "binary", 0, "FILE|DIR", option_add_file_or_folder, BINARIES(binaries),
	  "use these where the build-id or name matches" },
	{ "buildid-dir", 0, "DIR", option_set_folder, BINARIES(search.buildid_dir),
	  "perf's build-id cache (default ~/.debug)" },
	{ "vmlinux", 'k', "FILE", option_set_file, BINARIES(search.vmlinux),
	  "the traced kernel's image" },
	{ "kallsyms", 0, "FILE", option_set_file, BINARIES(search.kallsyms),
	  "the traced kernel's symbols" },
	{ "debuginfod", 0, "[=URLS]", set_debuginfod, 0, "download what is missing, by build-id" },
	{ 0 },
};

const struct option_group search_group = { "Binaries", binaries_rows, .finish = finish_binaries,
					   .deinit = binary_options_deinit };

static bool add_ids(void *field, const char *value, struct error *err)
{
	return id_set_add_list(field, value, err);
}

static bool add_names(void *field, const char *value, struct error *err)
{
	return name_set_add_list(field, value, err);
}

static bool add_functions(void *field, const char *value, struct error *err)
{
	return name_set_add_functions(field, value, err);
}

static bool add_events(void *field, const char *value, struct error *err)
{
	return name_set_add_events(field, value, err);
}

static bool add_times(void *field, const char *value, struct error *err)
{
	return time_filter_add(field, value, err);
}

static bool add_own_sources(void *field, const char *value, struct error *err)
{
	return own_sources_add_list(field, value, err);
}

static void deinit_filter(void *values)
{
	filter_deinit(values);
}

#define FILTER(field) offsetof(struct filter, field)

static const struct option_row filter_rows[] = {
	{ "pid", 0, "PID,...", add_ids, FILTER(pids), "only these processes" },
	{ "tid", 0, "TID,...", add_ids, FILTER(tids), "only these threads" },
	{ "cpu", 'C', "CPU,...", add_ids, FILTER(cpus), "only these CPUs, such as 0,4-7" },
	{ "comms", 'c', "NAME,...", add_names, FILTER(comms), "only tasks with these names" },
	{ "dsos", 'd', "NAME,...", add_names, FILTER(dsos),
	  "only these binaries, by path or base name" },
	{ "symbols", 'S', "NAME,...", add_functions, FILTER(symbols),
	  "only these functions, such as free,json::*" },
	{ "event", 'e', "NAME,...", add_events, FILTER(events), "only these events" },
	{ "time", 0, "START,STOP", add_times, FILTER(time),
	  "only then: in seconds, +2ms,+3ms, 10%/2 or 0%-10%" },
	{ "own-sources", 0, "DIR,...", add_own_sources, FILTER(own),
	  "your own code is in these folders" },
	{ 0 },
};

const struct option_group filter_group = { "Filters", filter_rows, .deinit = deinit_filter };

static bool set_jobs(void *field, const char *value, struct error *err)
{
	uint64_t jobs;

	if (!option_set_positive(&jobs, value, err) || jobs > MOST_JOBS)
		return error_set(err, ERROR_ARGUMENT, "'%s' is not a number from 1 to %d", value,
				 MOST_JOBS);
	*(unsigned *)field = (unsigned)jobs;
	return true;
}

static bool finish_work(void *values, struct error *err)
{
	struct work_options *work = values;

	if (!work->jobs)
		work->jobs = pool_allowed_cores();
	return true;
}

static const struct option_row work_rows[] = {
	{ "jobs", 'j', "N", set_jobs, offsetof(struct work_options, jobs),
	  "use N threads (default: all allowed cores)" },
	{ "chunk-size", 0, "BYTES", option_set_positive,
	  offsetof(struct work_options, chunk_size) },
	{ 0 },
};

const struct option_group work_group = { "Work", work_rows, .finish = finish_work };

bool session_options_init(struct session_options *options, const struct input_options *input,
			  const struct binary_options *binaries, const struct work_options *work,
			  struct error *err)
{
	*options = (struct session_options){
		.path = input_path(input),
		.image_list = input->images,
		.cpu = input->cpu_model,
		.assumes_kernel = binaries->search.vmlinux || binaries->search.kallsyms,
		.chunk_size = work->chunk_size,
	};
	return !input->raw_pt || input->images ||
	       error_set(err, ERROR_ARGUMENT,
			 "%s: a bare stream names no code; list it with --images", input->raw_pt);
}
