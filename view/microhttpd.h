/* libmicrohttpd, loaded when it is first needed: with GnuTLS, it would slow every other command. */
#pragma once

#include <microhttpd.h>

#include "base/error.h"

/* clang-format off */
#define MICROHTTPD_FUNCTIONS(F) \
	F(start_daemon) F(stop_daemon) F(get_connection_info) F(get_connection_values) \
	F(create_response_from_buffer) F(add_response_header) F(queue_response) F(destroy_response)
/* clang-format on */

/* Its functions, without "MHD_" before their names. */
struct microhttpd {
#define MEMBER(name) __typeof__(MHD_##name) *name; /* NOLINT(bugprone-macro-parentheses) */
	MICROHTTPD_FUNCTIONS(MEMBER)
#undef MEMBER
};

bool microhttpd_load(struct microhttpd *library, struct error *err);
