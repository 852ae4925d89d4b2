#include "tests/ptgen/truth/truth_file.h"

#include "base/cleanup.h"
#include "tests/ptgen/support/fatal.h"
#include "tests/ptgen/support/files.h"
#include "tests/ptgen/truth/json.h"

static int tid_at(const struct tasks *tasks, unsigned index)
{
	return index ? tasks->items[index - 1]->id.tid : 0;
}

static void print_hash(FILE *file, EVP_MD_CTX *hash)
{
	uint8_t digest[EVP_MAX_MD_SIZE];
	unsigned size = 0;

	EVP_DigestFinal_ex(hash, digest, &size);
	putc('"', file);
	for (unsigned i = 0; i < size; i++)
		fprintf(file, "%02x", digest[i]);
	putc('"', file);
}

static void print_binaries(FILE *file, const struct task_tally *tally,
			   const struct binaries *binaries, bool as_time)
{
	const char *comma = "";

	fprintf(file, ",\n      \"%s\": {", as_time ? "dso_ns" : "dsos");
	for (size_t i = 0; i < binaries->count; i++) {
		struct binary_tally share = tally->binaries[i];

		if (!share.instructions)
			continue;
		fputs(comma, file);
		print_json_string(file, binaries->items[i]->name);
		fprintf(file, ": %" PRIu64,
			as_time ? cycles_to_ns(share.cycles) : share.instructions);
		comma = ", ";
	}
	putc('}', file);
}

/* `task` is NULL for the idle tasks, which share tid 0 and so have no order to hash. */
static void print_task(FILE *file, const struct task *task, const struct task_tally *tally,
		       const struct binaries *binaries)
{
	struct task_id id = task ? task->id : (struct task_id){ 0 };
	uint64_t instructions = 0;

	for (size_t i = 0; i < binaries->count; i++)
		instructions += tally->binaries[i].instructions;
	fprintf(file, "    \"%d\": {\"pid\": %d, \"comm\": ", id.tid, id.pid);
	print_json_string(file, task ? task->replay->layout->program_name : "swapper");
	fprintf(file, ", \"instructions\": %" PRIu64 ",\n      \"sha256\": ", instructions);
	if (task)
		print_hash(file, tally->hash);
	else
		fputs("null", file);
	print_binaries(file, tally, binaries, false);
	print_binaries(file, tally, binaries, true);
	putc('}', file);
}

static uint64_t instructions_of_cpu(const struct cpu_tally *cpu)
{
	uint64_t instructions = 0;

	vector_for_each(run, &cpu->runs)
		instructions += run->instructions;
	return instructions;
}

static void print_tids_of_cpu(FILE *file, const struct cpu_tally *cpu, const struct tasks *tasks)
{
	AUTO_FREE uint64_t *by_task = allocate_zeroed(tasks->count + 1, sizeof(*by_task));
	const char *comma = "";

	vector_for_each(run, &cpu->runs)
		by_task[run->task] += run->instructions;
	for (unsigned i = 0; i <= tasks->count; i++)
		if (by_task[i]) {
			fprintf(file, "%s\"%d\": %" PRIu64, comma, tid_at(tasks, i), by_task[i]);
			comma = ", ";
		}
}

static void print_cpu(FILE *file, const struct cpu_tally *cpu, const struct tasks *tasks)
{
	fprintf(file,
		"{\"instructions\": %" PRIu64 ",\n      \"sha256\": ", instructions_of_cpu(cpu));
	print_hash(file, cpu->hash);
	fputs(",\n      \"tids\": {", file);
	print_tids_of_cpu(file, cpu, tasks);
	fputs("},\n      \"runs\": [", file);
	vector_for_each(run, &cpu->runs) {
		fprintf(file,
			"%s\n        {\"tid\": %d, \"instructions\": %" PRIu64 ", \"start\": ",
			run == cpu->runs.items ? "" : ",", tid_at(tasks, run->task),
			run->instructions);
		print_json_time(file, run->start);
		fputs(", \"end\": ", file);
		print_json_time(file, run->end);
		fprintf(file, ", \"offset\": %" PRIu64 "}", run->offset);
	}
	fputs("]}", file);
}

static void print_totals(FILE *file, const struct tally *tally, const struct record_mode *mode)
{
	uint64_t instructions = 0;

	for (unsigned i = 0; i < mode->cpus; i++)
		instructions += instructions_of_cpu(&tally->cpus[i]);

	const struct {
		const char *name;
		uint64_t value;
	} totals[] = {
		{ "instructions", instructions },
		{ "taken_branches", tally->taken_branches },
		{ "interrupts", tally->interrupts },
		{ "trace_begins", tally->trace_begins },
		{ "switches", tally->switches },
		{ "migrations", tally->migrations },
		{ "overflows", tally->overflows },
		{ "lost_instructions", tally->lost_instructions },
		{ "damaged_spots", tally->damage.count },
		{ "pt_bytes", tally->trace_bytes },
		{ "samples", tally->samples },
		{ "timing_interval_ns", cycles_to_ns(CYCLES_PER_MTC) },
	};

	for (size_t i = 0; i < ARRAY_SIZE(totals); i++)
		fprintf(file, "  \"%s\": %" PRIu64 ",\n", totals[i].name, totals[i].value);
	fprintf(file, "  \"per_thread\": %s,\n", mode->per_thread ? "true" : "false");
}

static void print_damage(FILE *file, const struct tally *tally)
{
	if (tally->damage.count)
		fprintf(file, "  \"damaged_cpu\": %" PRIu64 ",\n", tally->damage.items[0].cpu);
	fputs("  \"damage\": [", file);
	vector_for_each(spot, &tally->damage)
		fprintf(file,
			"%s\n    {\"cpu\": %" PRIu64 ", \"offset\": %" PRIu64 ", \"size\": %" PRIu64
			", \"next_psb\": %" PRIu64 "}",
			spot == tally->damage.items ? "" : ",", spot->cpu, spot->offset, spot->size,
			spot->next_psb);
	fputs("],\n", file);
}

void truth_file_write(const char *folder, const struct tally *tally, const struct tasks *tasks,
		      const struct binaries *binaries, const struct record_mode *mode)
{
	FILE *file = file_create(folder, "truth.json");

	fputs("{\n", file);
	print_totals(file, tally, mode);
	print_damage(file, tally);
	fputs("  \"tids\": {\n", file);
	for (size_t i = !mode->trace.traces_kernel; i <= tasks->count; i++) {
		print_task(file, i ? tasks->items[i - 1] : NULL, &tally->tasks[i], binaries);
		fputs(i < tasks->count ? ",\n" : "\n", file);
	}
	fputs("  },\n  \"cpus\": {\n", file);
	for (unsigned i = 0; i < mode->cpus; i++) {
		fprintf(file, "    \"%u\": ", i);
		print_cpu(file, &tally->cpus[i], tasks);
		fputs(i + 1 < mode->cpus ? ",\n" : "\n", file);
	}
	fputs("  }\n}\n", file);
	file_close(file);
}
