/*
 * Files by build-id from the servers in $DEBUGINFOD_URLS. libdebuginfod is loaded only for this, so
 * nothing else needs it or can reach a network. Any thread may fetch.
 */
#pragma once

#include "base/error.h"

enum debuginfod_kind { DEBUGINFOD_EXECUTABLE, DEBUGINFOD_DEBUG_FILE, DEBUGINFOD_KINDS };

struct debuginfod;

/* NULL if the library is not installed. */
struct debuginfod *debuginfod_create(struct error *err);
/* Accepts NULL. */
void debuginfod_destroy(struct debuginfod *servers);

/* The file's path in the library's cache, which the caller frees; or NULL, with errno set. */
char *debuginfod_fetch(struct debuginfod *servers, enum debuginfod_kind kind, const char *build_id);
