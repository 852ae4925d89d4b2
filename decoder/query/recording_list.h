/* The recordings that a command line names, with folders replaced by what is in them. */
#pragma once

#include "base/arena.h"
#include "base/options/values.h"

/* A zeroed one is empty and ready for use. */
struct recording_list {
	struct string_list paths;
	struct arena strings;
	bool takes_reports; /* set it to list the saved reports in a folder too */
	bool has_folder;    /* of recordings, as opposed to a folder that is one */
};

/*
 * Adds a path, or the recordings below a folder in the order of their names. A folder that has none
 * is added itself, for its reader to complain about. False if memory ran out.
 */
bool recording_list_add(struct recording_list *files, const char *path);
void recording_list_deinit(struct recording_list *files);
