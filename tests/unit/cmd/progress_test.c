#include "cmd/output/progress.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/cleanup.h"
#include "tests/unit/support/test.h"

/* Asserts what a terminal on stderr gets from half the work, done after `elapsed_ms`. */
static void assert_drawn(struct output out, uint64_t elapsed_ms, const char *expected)
{
	AUTO_CLOSE int master = posix_openpt(O_RDWR | O_NOCTTY), saved = dup(STDERR_FILENO);
	struct progress progress;
	char seen[256] = "";

	assert_true(master >= 0 && grantpt(master) == 0 && unlockpt(master) == 0);

	AUTO_CLOSE int terminal = open(ptsname(master), O_RDWR | O_NOCTTY);

	setenv("TERM", "xterm", 1);
	setenv("COLUMNS", "20", 1);
	dup2(terminal, STDERR_FILENO);
	progress_init(&progress, &out, "decoding");
	progress.next_draw_ms -= elapsed_ms;
	progress_update(&progress, 1, 2);
	progress_deinit(&progress);
	fputc('$', stderr);
	dup2(saved, STDERR_FILENO);
	while (!strchr(seen, '$'))
		assert_true(read(master, seen + strlen(seen), 1) == 1);
	assert_string_equal(seen, expected);
}

static void the_bar_appears_after_a_moment_and_is_erased(void **state)
{
	assert_drawn((struct output){ 0 }, 0, "$");
	assert_drawn((struct output){ 0 }, 500, "\r\033[Kdecoding  50% [#...\r\033[K$");
}

static void it_keeps_away_from_results_and_obeys_quiet(void **state)
{
	assert_drawn((struct output){ .quiet = true }, 500, "$");
	assert_drawn((struct output){ .has_begun = true, .terminal.columns = 80 }, 500, "$");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_bar_appears_after_a_moment_and_is_erased),
		cmocka_unit_test(it_keeps_away_from_results_and_obeys_quiet),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
