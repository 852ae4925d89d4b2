#include "cmd/record/plan.h"

#include <inttypes.h>

#include "base/cleanup.h"
#include "base/text.h"

enum { KIB = 1024, MIB = 1024 * KIB, HEADER_PAGE = 4 * KIB };

/* For each CPU. A busy one fills a ring in some 30 ms. */
enum { LARGEST_TRACE_BUFFER = 128 * MIB, LARGEST_RING = 8 * MIB, LARGEST_RECORD_BUFFER = 8 * MIB };

void plan_deinit(struct plan *plan)
{
	vector_deinit(&plan->arguments);
	arena_deinit(&plan->strings);
}

void plan_add(struct plan *plan, const char *format, ...)
{
	AUTO(text_deinit) struct text text = { 0 };
	va_list args;

	va_start(args, format);
	text_vprintf(&text, format, args);
	va_end(args);

	const char *argument = arena_strdup(&plan->strings, text_string(&text));

	plan->failed |= text.failed || !argument || !vector_push(&plan->arguments, argument);
}

static const char *why_no_trace(const struct host *host)
{
	if (!host->is_intel)
		return "only Intel's processors have it";
	return host->is_virtual ? "this virtual machine does not pass it on"
				: "this processor or its firmware lacks it";
}

static bool check_host(const struct host *host, const struct record_request *request,
		       struct error *err)
{
	if (!host->has_pt && (request->trigger || request->last))
		return error_set(err, ERROR_UNSUPPORTED,
				 "%s needs Intel PT, and %s; leave it out to take samples",
				 request->last ? "--last" : "--trigger", why_no_trace(host));
	if (!host->perf[0])
		return error_set(
			err, ERROR_UNSUPPORTED,
			"recording needs perf, which is not in $PATH; install linux-perf on "
			"Debian, linux-tools-generic on Ubuntu, or else perf");
	if (request->kernel && host->has_pt && !host->can_read_kcore)
		return error_set(
			err, ERROR_SYSTEM,
			"--kernel needs the kernel's code, but /proc/kcore cannot be read; %s",
			geteuid() ? "run this with sudo"
				  : "record outside a container, and without kernel lockdown");

	int highest = request->kernel ? 1 : 2;

	return host->paranoia <= highest ||
	       error_set(err, ERROR_SYSTEM,
			 "kernel.perf_event_paranoid is %d, which forbids this recording; "
			 "run this with sudo, or first 'sudo sysctl kernel.perf_event_paranoid=%d'",
			 host->paranoia, highest);
}

/* A buffer's size is a power of two. */
static uint64_t buffer_within(struct plan *plan, uint64_t room, uint64_t largest)
{
	uint64_t size = largest;

	while (size > room && size > HEADER_PAGE)
		size /= 2;
	plan->is_cramped |= size < largest && geteuid();
	return size;
}

static void add_trace(struct plan *plan, const struct host *host,
		      const struct record_request *request)
{
	bool is_ring = request->trigger || request->last;
	uint64_t room = MAX(host->lockable, HEADER_PAGE) - HEADER_PAGE;
	uint64_t trace = buffer_within(plan, room - MIN(room / 2, 256 * KIB),
				       is_ring ? LARGEST_RING : LARGEST_TRACE_BUFFER);
	uint64_t records = buffer_within(plan, room - MIN(trace, room), 2 * MIB);

	plan->is_traced = true;
	plan_add(plan, "--event=intel_pt/%s/%s", host->has_cyc ? "cyc" : "",
		 request->kernel ? "" : "u");
	plan_add(plan, "--mmap-pages=%" PRIu64 "K,%" PRIu64 "K", records / KIB, trace / KIB);
	if (request->kernel)
		plan_add(plan, "--kcore");
	if (is_ring)
		plan_add(plan, "--snapshot=e");
}

static void add_samples(struct plan *plan, const struct host *host,
			const struct record_request *request)
{
	const char *space = request->kernel ? "" : "u";
	const char *what = host->has_lbr_stacks	       ? "cycles with LBR call stacks"
			   : host->has_precise_samples ? "cycles precisely, with DWARF call stacks"
						       : "cpu-clock with DWARF call stacks";

	/* With P, perf takes the highest precision that the kernel grants. */
	if (host->has_lbr_stacks || host->has_precise_samples)
		plan_add(plan, "--event=cycles:%sP", space);
	else
		plan_add(plan, "--event=cpu-clock%s%s", *space ? ":" : "", space);
	plan_add(plan, "--call-graph=%s", host->has_lbr_stacks ? "lbr" : "dwarf");
	/* Newer kernels refuse their own stacks to a user, even for an event that leaves them out.
	 */
	if (!request->kernel)
		plan_add(plan, "--user-callchains");
	plan_add(plan, "--freq=%d", host->has_lbr_stacks ? 3999 : 999);
	plan_add(plan, "--mmap-pages=%" PRIu64 "K",
		 buffer_within(plan, MAX(host->lockable, HEADER_PAGE) - HEADER_PAGE,
			       LARGEST_RECORD_BUFFER) /
			 KIB);
	plan_add(plan, "--switch-events");
	plan_add(plan, "--clockid=mono"); /* that of jitdumps */
	plan->instead = arena_printf(&plan->strings, "no Intel PT, as %s; sampling %s",
				     why_no_trace(host), what);
	plan->failed |= !plan->instead;
}

bool plan_init(struct plan *plan, const struct host *host, const struct record_request *request,
	       struct error *err)
{
	*plan = (struct plan){ 0 };
	if (!check_host(host, request, err))
		return false;
	plan_add(plan, "perf");
	plan_add(plan, "record");
	if (host->has_pt)
		add_trace(plan, host, request);
	else
		add_samples(plan, host, request);
	vector_for_each(argument, &request->perf_arguments)
		plan->failed |= !vector_push(&plan->arguments, *argument);
	return !plan->failed || error_no_memory(err);
}
