/*
 * What the requests for costs have in common. Besides the parameters of all requests they take
 *
 *	call		THREAD,FUNCTION,START,END[,INSTRUCTIONS[,EARLIER[,ENTRY]]]
 *	weight, inline	as the options
 *	event		the id of the one to answer with; by default the first that has costs
 */
#pragma once

#include "view/request.h"

struct costs {
	struct request *request;
	uint64_t event;	       /* NO_EVENT until one is chosen */
	struct id_list events; /* all that the library's answer has had */
	struct ptd_row total;
	bool by_time;
	bool failed;
};

#define NO_EVENT UINT64_MAX

/* Reads those parameters. Call costs_deinit() even after a failure. */
bool costs_init(struct costs *costs, struct request *request);
void costs_deinit(struct costs *costs);

/* For each item of the library's answer: whether it is of the chosen event. */
bool costs_want(struct costs *costs, uint32_t event);

/* Of a count and its time, the one that is the weight. */
static inline uint64_t costs_weigh(const struct costs *costs, uint64_t count, uint64_t ns)
{
	return costs->by_time && costs->total.flags & PTD_ROW_TIMED ? ns : count;
}

/* Checks the question's status, and adds "events", "event", "unit", "total" and the warnings. */
bool costs_conclude(struct costs *costs, int status);

/* Adds the latest question's "gaps", and its "warnings" that the verdict does not have. */
void add_warnings(struct request *request);
/* Sets a query's option to the parameter "function", if that is given. */
bool select_function(struct request *request, const char *option);
