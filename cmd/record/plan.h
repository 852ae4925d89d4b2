/* The options of `perf record` that give the best recording on a host. */
#pragma once

#include "base/arena.h"
#include "base/options/values.h"
#include "cmd/record/host.h"

struct record_request {
	bool kernel, last;
	const char *trigger; /* a function, or NULL */
	struct string_list perf_arguments;
};

/* It owns its strings, but for those of the request. */
struct plan {
	struct string_list arguments; /* from "perf" on, without the output and what to record */
	bool is_traced;
	bool is_cramped;     /* its buffers are smaller than we would like */
	const char *instead; /* unless it is traced: why not, and what is recorded */
	struct arena strings;
	bool failed; /* memory ran out */
};

/* Fails with the cure if the host cannot do it. Call plan_deinit() even then. */
bool plan_init(struct plan *plan, const struct host *host, const struct record_request *request,
	       struct error *err);
void plan_deinit(struct plan *plan);

/* Adds one argument. */
void plan_add(struct plan *plan, const char *format, ...) PRINTF_LIKE(2, 3);
