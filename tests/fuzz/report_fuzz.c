/*
 * Any bytes as saved reports, for merge and diff; the last byte chooses how. A form feed parts two
 * files. What merge accepts, it must write as a report that can be read again.
 */
#include "base/cleanup.h"
#include "decoder/format/report/saved/report.h"
#include "tests/fuzz/harness.h"

/* The inputs in found/ depend on the order, so add to the end. */
static const char *const lines[8] = {
	"merge --json",
	"merge",
	"merge --top=2 --percent-limit=1",
	"merge --json --top=1",
	"diff --allow-gaps --tree",
	"diff --allow-gaps --json --tree --sort=symbol",
	"diff --allow-gaps --markdown --fail-above=1 --fail-symbol-above=1",
	"diff --sort=comm,dso --dsos=app --fail-above=1",
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct bytes first = { data, size };
	size_t choice = take_choice(&first, ARRAY_SIZE(lines));
	const uint8_t *parting = first.size ? memchr(data, '\f', first.size) : NULL;
	struct bytes second = first;

	if (parting) {
		first.size = parting - data;
		second = (struct bytes){ parting + 1, second.size - first.size - 1 };
	}
	write_scratch_file("a", first);
	write_scratch_file("b", second);

	struct bytes output = run_command("%s a b", lines[choice]);
	AUTO(saved_reports_deinit) struct saved_reports sum = { 0 };
	struct error err;

	require(choice || !output.size || saved_reports_parse(&sum, output, "sum", &err));
	return 0;
}
