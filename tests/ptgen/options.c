#include "tests/ptgen/options.h"

#include <stdio.h>

#include "tests/ptgen/support/clock.h"
#include "tests/ptgen/support/fatal.h"

enum { MAX_CPUS = 4096, MAX_PSB_PERIOD = 15 };

#define TEXT(member) .offset = offsetof(struct options, member), .kind = IS_TEXT
#define NUMBER(member) .offset = offsetof(struct options, member), .kind = IS_NUMBER
#define FLAG(member) .offset = offsetof(struct options, member), .kind = IS_FLAG

static const struct option_row {
	const char *name, *value, *help;
	size_t offset;
	enum { IS_TEXT, IS_NUMBER, IS_FLAG } kind;
} rows[] = {
	{ "--out", "DIR", "the folder to write (required)", TEXT(out) },
	{ "--raw", "", "also write raw/: the PT bytes and an image list", FLAG(raw) },
	{ "--root", "DIR", "name the files below DIR as if it were /", TEXT(root) },
	{ "--seed", "N", "seed of all random choices (1)", NUMBER(seed) },
	{ "--cpus", "N", "number of CPUs (1)", NUMBER(mode.cpus) },
	{ "--limit", "N", "kill each task after about N user instructions",
	  NUMBER(disturbances.instruction_limit) },
	{ "--repeat", "N", "each task runs its program N times, by exec (1)", NUMBER(repeats) },
	{ "--slice", "US", "mean time slice (4000)", NUMBER(disturbances.time_slice) },
	{ "--irq", "US", "mean time between interrupts (1000)",
	  NUMBER(disturbances.interrupt_interval) },
	{ "--ovf", "US", "mean time between overflows (never)",
	  NUMBER(disturbances.overflow_interval) },
	{ "--psb-period", "N", "a PSB every 2 KiB << N (3, as perf sets it)",
	  NUMBER(mode.trace.psb_period) },
	{ "--chunk", "KIB", "trace that makes perf read the buffers (1024)",
	  NUMBER(mode.chunk_kib) },
	{ "--cyc", "", "CYC packets", FLAG(mode.trace.cyc) },
	{ "--noretcomp", "", "no return compression", FLAG(mode.trace.noretcomp) },
	{ "--dense", "", "no alignment padding between packets", FLAG(mode.trace.dense) },
	{ "--task-switch", "", "SWITCH records, as without privileges", FLAG(mode.unprivileged) },
	{ "--threads", "", "the logs (of one program) are threads of one process",
	  FLAG(logs_are_threads) },
	{ "--per-thread", "", "a buffer per thread, records without time", FLAG(mode.per_thread) },
	{ "--snapshot", "", "overlapping snapshots of four times --chunk", FLAG(mode.snapshot) },
	{ "--kernel", "FILE", "system-wide, with this stand-in kernel traced", TEXT(vmlinux) },
	{ "--damage", "CPU", "corrupt kernel trace bytes of this CPU",
	  NUMBER(disturbances.damaged_cpu) },
	{ "--lbr", "16|32", "no PT: system-wide samples with LBR call stacks",
	  NUMBER(mode.lbr_depth) },
	{ "--arch-lbr", "", "hw_idx is always 0, as from Alder Lake on",
	  FLAG(mode.lbr_is_architectural) },
	{ "--period", "N", "cycles between those samples (3001)", NUMBER(mode.sample_period) },
	{ "--no-switches", "", "leave the switch records out", FLAG(mode.no_switches) },
	{ "--times", "", "list the time that each instruction took", FLAG(times) },
	{ "--checkpoint", "SYM", "log the true stack at each entry to SYM",
	  TEXT(disturbances.checkpoint) },
};

static _Noreturn void usage(void)
{
	fputs("usage: ptgen --out DIR [OPTION]... LOG...\n", stderr);
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		fprintf(stderr, "  %-14s%-7s%s\n", rows[i].name, rows[i].value, rows[i].help);
	exit(2);
}

static const struct option_row *find_row(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		if (!strcmp(name, rows[i].name))
			return &rows[i];
	usage();
}

static uint64_t parse_number(const char *word)
{
	char *end;
	uint64_t number = strtoull(word, &end, 0);

	if (*end || end == word)
		usage();
	return number;
}

static void check_values(const struct record_mode *mode, const struct disturbances *disturbances)
{
	if (!mode->cpus || mode->cpus > MAX_CPUS)
		fatal("--cpus must be 1 to %d", MAX_CPUS);
	if (!disturbances->instruction_limit || !disturbances->interrupt_interval ||
	    !mode->chunk_kib || !mode->sample_period)
		fatal("--limit, --irq, --chunk and --period cannot be 0");
	if (mode->trace.psb_period > MAX_PSB_PERIOD)
		fatal("--psb-period must be 0 to %d", MAX_PSB_PERIOD);
	if (mode->lbr_depth && mode->lbr_depth != 16 && mode->lbr_depth != 32)
		fatal("--lbr must be 16 or 32");
}

static void check_combination(const struct record_mode *mode,
			      const struct disturbances *disturbances)
{
	if (is_system_wide(mode) && (mode->per_thread || mode->unprivileged))
		fatal("--kernel and --lbr are system-wide: not with --per-thread or --task-switch");
	if (mode->lbr_depth && (mode->trace.traces_kernel || mode->snapshot ||
				disturbances->overflow_interval || disturbances->checkpoint))
		fatal("--lbr records no PT: not with --kernel, --snapshot, --ovf or --checkpoint");
	if (disturbances->damaged_cpu != UINT64_MAX &&
	    (!mode->trace.traces_kernel || disturbances->damaged_cpu >= mode->cpus))
		fatal("--damage needs --kernel and an existing CPU");
	if (mode->snapshot && mode->chunk_kib < 8U << mode->trace.psb_period)
		fatal("--snapshot needs a --chunk of at least four PSB periods");
}

struct options options_parse(char **arguments)
{
	struct options options = {
		.seed = 1,
		.repeats = 1,
		.mode = { .cpus = 1,
			  .chunk_kib = 1024,
			  .trace = { .core_ratio = CORE_RATIO,
				     .tsc_ratio = TSC_RATIO,
				     .tsc_per_crystal_tick = TSC_PER_CRYSTAL_TICK,
				     .mtc_period = MTC_PERIOD,
				     .psb_period = 3 },
			  .sample_period = 3001 },
		.disturbances = { .time_slice = 4000,
				  .interrupt_interval = 1000,
				  .instruction_limit = UINT64_MAX,
				  .damaged_cpu = UINT64_MAX },
	};

	for (; *arguments && **arguments == '-'; arguments++) {
		const struct option_row *row = find_row(*arguments);
		void *member = (char *)&options + row->offset;

		if (row->kind == IS_FLAG)
			*(bool *)member = true;
		else if (!*++arguments)
			usage();
		else if (row->kind == IS_TEXT)
			*(const char **)member = *arguments;
		else
			*(uint64_t *)member = parse_number(*arguments);
	}
	if (!options.out || !*arguments)
		usage();
	options.logs = arguments;
	options.mode.trace.traces_kernel = options.vmlinux != NULL;
	options.mode.no_switches |= options.mode.per_thread;
	check_values(&options.mode, &options.disturbances);
	check_combination(&options.mode, &options.disturbances);
	return options;
}
