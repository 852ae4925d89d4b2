/*
 * The steps of opening a recording, in their order. For perfdata/ itself. Their messages leave the
 * file's name to perf_file_open(), and what they allocate is released by perf_file_destroy().
 */
#pragma once

#include "perfdata/file.h"

/* header.c: the form, the byte order, where the records lie, and the attrs and feature sections. */
bool perf_header_load(struct perf_file *file, struct error *err);
/* True if the bytes start as a perf.data file does. */
bool perf_header_has_magic(struct bytes bytes);

/* gather.c: what the recorder says through records. In a pipe, that is everything. */
bool perf_records_gather(struct perf_file *file, struct error *err);

/* features.c: parses the sections that the steps before have found. */
bool perf_features_load(struct perf_file *file, struct error *err);
void perf_features_deinit(struct perf_features *features);

/* directory.c: adds the other files of the directory form. `folder` is NULL if none is known. */
bool perf_directory_load(struct perf_file *file, const char *folder, struct error *err);

/* event.c: adds an event, given its attr and its ids. */
bool perf_events_add(struct perf_file *file, struct cursor attr, struct cursor ids,
		     struct error *err);
/* Lets records name an event by this id, unless another event has it. */
bool perf_events_add_id(struct perf_events *events, size_t event, uint64_t id, struct error *err);
/* Gives the events what the file did not, and works out how records name them. */
bool perf_events_finish(struct perf_file *file, struct error *err);

/* attr.c: an attr of any size, from all of the cursor's bytes. */
struct perf_attr perf_attr_parse(struct cursor c);
/* The size that the attr at the cursor claims. */
uint32_t perf_attr_size(struct cursor c);

enum { PERF_ATTR_FIRST_SIZE = 64 };
