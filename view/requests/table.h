/* The requests that the page can make. */
#pragma once

#include "view/request.h"

/* ROW(info, ...) stands for api/info, which answer_info() answers. */
/* clang-format off */
#define REQUESTS(ROW) \
	ROW(info, NO_QUESTION) \
	ROW(status, NO_QUESTION) \
	ROW(names, URGENT) \
	ROW(threads, URGENT) \
	ROW(activity, URGENT) \
	ROW(tracks, URGENT) \
	ROW(steps, URGENT) \
	ROW(flame, PATIENT) \
	ROW(functions, PATIENT) \
	ROW(relatives, PATIENT) \
	ROW(source, PATIENT) \
	ROW(latency, PATIENT) \
	ROW(next_call, PATIENT) \
	ROW(early_verdict, PATIENT) \
	ROW(verdict, BACKGROUND)
/* clang-format on */

#define DECLARE(name, urgency) request_answerer answer_##name;
REQUESTS(DECLARE)
#undef DECLARE
