/*
 * Errors: a code for a program, and for the user what went wrong and what to do about it.
 *
 * A function that can fail returns false (or NULL) and describes the failure in the caller's
 * `struct error`, its last parameter. The message gives the place and the cause; whoever knows the
 * file's name puts it in front with error_wrap(). The hint gives the next step. Below cmd/, only
 * the hint may name a command-line option, unless the options themselves are what is wrong.
 */
#pragma once

#include "base/compiler.h"

enum error_code {
	ERROR_NONE,
	ERROR_NO_MEMORY,
	ERROR_CANCELLED,
	ERROR_SYSTEM,	   /* a file cannot be opened, read or written */
	ERROR_BAD_INPUT,   /* what it holds is damaged, or of an unknown kind */
	ERROR_UNSUPPORTED, /* it is of a later version or past a limit, or a library is missing */
	ERROR_ARGUMENT,	   /* the request is wrong, whatever the input */
	ERROR_NO_DATA,	   /* the input has nothing to answer the request with */
};

enum { ERROR_TEXT_SIZE = 768 };

struct error {
	char message[ERROR_TEXT_SIZE];
	char hint[ERROR_TEXT_SIZE]; /* may be empty */
	enum error_code code;
};

/* What follows the first "; " in `format` itself, not in an argument, is the hint, if any. */
void error_format(struct error *err, enum error_code code, const char *format, ...)
	PRINTF_LIKE(3, 4);
/* The same for a sentence that comes whole, as from a table. */
void error_format_sentence(struct error *err, enum error_code code, const char *sentence);
void error_format_hint(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
void error_format_errno(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
void error_format_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* Each of these is false, so that failing takes one line: `return error_set(err, ...);` */
#define error_set(err, code, ...) (error_format(err, code, __VA_ARGS__), false)
/* Gives the error in `err` another hint. */
#define error_hint(err, ...) (error_format_hint(err, __VA_ARGS__), false)
/* "message: description of errno" */
#define error_errno(err, ...) (error_format_errno(err, __VA_ARGS__), false)
/* "context: the message already in err" */
#define error_wrap(err, ...) (error_format_prefix(err, __VA_ARGS__), false)
#define error_no_memory(err) (error_format_no_memory(err), false)
#define error_format_no_memory(err) error_format(err, ERROR_NO_MEMORY, "out of memory")

/* "message; hint". By value, so that it can be an argument: `puts(error_text(err).text)`. */
struct error_text {
	char text[ERROR_TEXT_SIZE];
};

struct error_text error_text(const struct error *err);
