/*
 * Errors as sentences for the user.
 *
 * A function that can fail returns false (or NULL) and describes the failure in the caller's
 * `struct error`, its last parameter. A good message gives the place, the cause and the next step;
 * whoever knows the file's name puts it in front with error_wrap().
 */
#pragma once

#include "base/compiler.h"

struct error {
	char message[768];
	bool lacks_memory; /* that is the cause */
};

void error_format(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
void error_format_errno(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
void error_format_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
void error_format_no_memory(struct error *err);

/* Each of these is false, so that failing takes one line: `return error_set(err, ...);` */
#define error_set(err, ...) (error_format(err, __VA_ARGS__), false)
/* "message: description of errno" */
#define error_errno(err, ...) (error_format_errno(err, __VA_ARGS__), false)
/* "context: the message already in err" */
#define error_wrap(err, ...) (error_format_prefix(err, __VA_ARGS__), false)
#define error_no_memory(err) (error_format_no_memory(err), false)
