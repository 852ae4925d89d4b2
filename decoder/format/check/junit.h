/* Verdicts in the XML that CI servers show as test results. */
#pragma once

#include "decoder/format/check/verdict.h"

/* A JUnit report is its head, a test suite for each file, and its tail. */
#define JUNIT_HEAD \
	"<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"ptdecode check\">\n"
#define JUNIT_TAIL "</testsuites>\n"
void junit_add_verdict(struct text *xml, const struct verdict *verdict);
void junit_add_failure(struct text *xml, const char *file, const char *message);
