/*
 * starve_library DEPTH 'STEP...' RECORDING[:OPTION=VALUE...]...
 *
 * Fails one allocation of libptdecode after another, each in a process of its own. A STEP is "open"
 * or a question as questions.h has it; "EARLIER+QUESTION" asks another first, undisturbed. The step
 * must give the right answer, or a start of it and then PTD_ERR_NO_MEMORY. Asked again it must give
 * the right answer, earlier strings must be intact, and closing must leave nothing in use.
 *
 * Of the allocations whose nearest DEPTH callers are the same, only the first fails. With 0 all do,
 * and the first of each kind also begins a failure that lasts until the step ends.
 *
 * One more run, number 0, has no file descriptors for the step, and may give PTD_ERR_SYSTEM.
 *
 * Two faults are counted as those of another library, if its own allocation failed: that it leaks
 * its own memory, and that it ends the process as told in `fatal_libraries`.
 */
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/cleanup.h"
#include "base/map.h"
#include "base/string.h"
#include "tests/faults/failing.h"
#include "tests/faults/questions.h"

enum { MOST_OPTIONS = 8, MOST_DESCRIPTORS = 64, USUAL_DEPTH = 6, PATIENCE_SECONDS = 120 };

static const struct {
	const char *name;
	bool may_exit; /* and not only crash */
} fatal_libraries[] = { { "libdw", false }, { "libarchive", true }, { "libcapstone", false } };

enum verdict { UNFINISHED, WRONG, RIGHT, REFUSED, THEIR_LEAK, THEIR_END, VERDICTS };

/* Shared with the process that makes a run. */
static struct run {
	struct failing_plan plan;
	bool lacks_descriptors;
	enum verdict verdict;
	const char *fault;
	struct site fault_site;
} * run;

static const char *path;
static struct ptd_option options[MOST_OPTIONS + 1];
static struct answer right, given, earlier;
static int right_status; /* PTD_OK, or PTD_ERR_NO_DATA */

struct step {
	const char *earlier, *question; /* the first may be NULL */
	bool is_open;
};

static _Noreturn void conclude(enum verdict verdict, const char *fault, struct site site)
{
	run->verdict = verdict;
	run->fault_site = site;
	run->fault = fault;
	_exit(0);
}

static void require(bool holds, const char *fault)
{
	if (!holds)
		conclude(WRONG, fault, (struct site){ 0 });
}

static void on_end(int signal_number)
{
	const char *culprit = run->plan.library;
	struct site site = calling_site();
	bool is_theirs = false;

	for (size_t i = 0; culprit && site.library && i < ARRAY_SIZE(fatal_libraries); i++)
		is_theirs |= starts_with(culprit, fatal_libraries[i].name) &&
			     strcmp(site.library, culprit) == 0 &&
			     (signal_number || fatal_libraries[i].may_exit);
	conclude(is_theirs ? THEIR_END : WRONG, signal_number ? "a crash" : "an exit", site);
}

static void on_exit_call(void)
{
	on_end(0);
}

static int count_descriptors(void)
{
	int count = 0;

	for (int fd = 0; fd < MOST_DESCRIPTORS; fd++)
		count += fcntl(fd, F_GETFD) >= 0;
	return count;
}

static void starve_if(bool starves)
{
	struct rlimit limit;

	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = starves && run->lacks_descriptors ? 0 : MOST_DESCRIPTORS;
	setrlimit(RLIMIT_NOFILE, &limit);
	failing_follow(starves ? &run->plan : NULL);
}

/* Takes the step under the plan, and leaves the recording open. */
static int attempt(struct step step, ptd_recording **recording, struct answer *answer)
{
	starve_if(step.is_open);

	int status = ptd_open(path, options, recording, NULL);

	starve_if(false);
	if (status == PTD_OK && step.earlier)
		status = ask(*recording, step.earlier, &earlier);
	starve_if(!step.is_open);
	answer->length = 0;
	status = status ?: ask(*recording, step.question, answer);
	starve_if(false);
	return status;
}

static bool begins_rightly(void)
{
	return given.length <= right.length && memcmp(given.text, right.text, given.length) == 0;
}

static bool is_right(void)
{
	return given.length == right.length && begins_rightly();
}

static _Noreturn void judge(struct step step)
{
	ptd_recording *recording;
	struct site leak;

	sigaction(SIGSEGV, &(struct sigaction){ .sa_handler = on_end }, NULL);
	sigaction(SIGFPE, &(struct sigaction){ .sa_handler = on_end }, NULL);
	sigaction(SIGABRT, &(struct sigaction){ .sa_handler = on_end }, NULL);
	atexit(on_exit_call);
	alarm(PATIENCE_SECONDS);
	dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
	failing_forgive();

	int descriptors = count_descriptors();
	int status = attempt(step, &recording, &given);

	require(status == right_status ||
			status == (run->lacks_descriptors ? PTD_ERR_SYSTEM : PTD_ERR_NO_MEMORY),
		"another error");
	require(status != right_status ? begins_rightly() : is_right(), "a wrong answer");
	require(recording || ptd_open(path, options, &recording, NULL) == PTD_OK,
		"a second failure to open");
	require(ask(recording, step.question, &given) == right_status && is_right(),
		"a wrong second answer");
	require(!step.earlier || answer_has_its_strings(&earlier), "changed strings");
	ptd_close(recording);
	require(count_descriptors() == descriptors, "a descriptor left open");
	if (failing_find_leak(run->plan.library, &leak))
		conclude(WRONG, "a leak", leak);
	if (failing_find_leak(false, &leak))
		conclude(THEIR_LEAK, "a leak", leak);
	conclude(status != right_status ? REFUSED : RIGHT, "", leak);
}

DEFINE_U64_MAP(key_set, bool);

struct totals {
	long allocations, runs, verdicts[VERDICTS];
	struct key_set callers, steps, told;
};

static bool is_new(struct key_set *set, uint64_t key)
{
	return !key_set_find(set, key) && key_set_insert(set, key);
}

static void print_site(const char *before, struct site site)
{
	if (site.offset)
		printf("%s%s+%#lx", before, site.library ?: "ours", site.offset);
}

static void tell(struct step step, bool is_wrong)
{
	const struct failing_plan *plan = &run->plan;

	printf("%s: %s: %s: failing %ld%s gave %s", is_wrong ? "WRONG" : "theirs", path,
	       step.is_open ? "open" : step.question, plan->first,
	       plan->first == plan->last ? "" : " and on", run->fault);
	print_site(" at ", run->fault_site);
	for (size_t i = 0; i < (is_wrong ? ARRAY_SIZE(plan->culprit) : 1); i++)
		print_site(i ? " < " : ", from ", plan->culprit[i]);
	putchar('\n');
}

static void try_failing(struct step step, long first, long last, struct totals *totals)
{
	*run = (struct run){ { first, last }, !first, .fault = "a hang or a kill" };
	fflush(stdout);

	pid_t child = fork();

	if (child == 0)
		judge(step);
	if (child < 0 || waitpid(child, NULL, 0) != child)
		abort();

	bool is_wrong = run->verdict <= WRONG;

	totals->runs++;
	totals->verdicts[is_wrong ? WRONG : run->verdict]++;
	if (is_wrong ||
	    (run->verdict == THEIR_END && is_new(&totals->told, run->fault_site.offset)))
		tell(step, is_wrong);
}

static bool starve(struct step step, unsigned depth, struct totals *totals)
{
	static uint64_t callers[MOST_ALLOCATIONS];
	ptd_recording *recording;

	/* The first time, libraries are loaded and make what they keep for good. */
	for (int i = 0; i < 2; i++) {
		*run = (struct run){ { .depth = depth ?: USUAL_DEPTH, .callers = callers } };
		right_status = attempt(step, &recording, &right);
		ptd_close(recording);
	}
	if (right_status != PTD_OK && right_status != PTD_ERR_NO_DATA) {
		printf("WRONG: %s: %s fails to begin with (%d)\n", path, step.question,
		       right_status);
		return false;
	}

	long count = run->plan.count;

	totals->allocations += count;
	if (is_new(&totals->steps, hash_string(step.question) + step.is_open))
		try_failing(step, 0, 0, totals);
	for (long number = 1; number <= count; number++) {
		bool is_first = is_new(&totals->callers, callers[number]);

		if (is_first || !depth)
			try_failing(step, number, number, totals);
		if (is_first && !depth)
			try_failing(step, number, LONG_MAX, totals);
	}
	return true;
}

static struct step step_of(char *words)
{
	const char *first = strsep(&words, "+");

	if (strcmp(first, "open") == 0)
		return (struct step){ NULL, "profile", true };
	return words ? (struct step){ first, words } : (struct step){ NULL, first };
}

static bool starve_recording(char *words, const char *steps, unsigned depth, struct totals *totals)
{
	AUTO_FREE char *copy = strdup(steps);
	bool ok = true;

	path = strsep(&words, ":");
	memset(options, 0, sizeof(options));
	for (size_t i = 0; words && i < MOST_OPTIONS; i++) {
		char *value = strsep(&words, ":"), *name = strsep(&value, "=");

		options[i] = (struct ptd_option){ name, value };
	}
	for (char *rest = copy; rest;)
		ok &= starve(step_of(strsep(&rest, " ")), depth, totals);
	return ok;
}

int main(int argc, char **argv)
{
	struct totals totals = { 0 };
	bool ok = true;

	run = mmap(NULL, sizeof(*run), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (argc < 4 || run == MAP_FAILED)
		return 2;
	for (int i = 3; i < argc; i++)
		ok &= starve_recording(argv[i], argv[2], (unsigned)strtoul(argv[1], NULL, 10),
				       &totals);
	printf("%ld allocations from %zu call stacks, %ld runs: %ld refused, %ld right, %ld wrong; "
	       "another library leaked in %ld and ended %ld\n",
	       totals.allocations, totals.callers.entries.count, totals.runs,
	       totals.verdicts[REFUSED], totals.verdicts[RIGHT], totals.verdicts[WRONG],
	       totals.verdicts[THEIR_LEAK], totals.verdicts[THEIR_END]);
	return ok && totals.verdicts[REFUSED] && !totals.verdicts[WRONG] ? 0 : 1;
}
