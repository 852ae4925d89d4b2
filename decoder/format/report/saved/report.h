/* The output of `report --json`, flat or with --tree, read back. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/vector.h"
#include "decoder/format/report/saved/value.h"
#include "decoder/samples/filter.h"

enum { MOST_SORT_KEYS = 256 };

/* What it has of the schema is of the right kinds, and its totals are the sums of its rows. */
struct saved_report {
	const char *name; /* for messages: its file, and its number if that holds several */
	struct json_object *root;
	bool is_tree;
};

/* A zeroed one is empty and ready for use. It has a reference to each root. */
struct saved_reports {
	VECTOR_OF(struct saved_report);
	struct arena arena;
};

void saved_reports_deinit(struct saved_reports *reports);

/* Adds at least one: the text holds them one after another, or in an array. */
bool saved_reports_parse(struct saved_reports *reports, struct bytes text, const char *name,
			 struct error *err);

bool saved_report_sorts_by(const struct saved_report *report, const char *key);

static inline struct json_object *saved_report_events(const struct saved_report *report)
{
	return json_member(report->root, "events");
}

/* Those of a tree are its nodes. */
static inline struct json_object *saved_event_rows(const struct saved_report *report,
						   const struct json_object *event)
{
	return json_member(event, report->is_tree ? "nodes" : "rows");
}

/* They are most of a report's memory. */
static inline void saved_event_free_rows(const struct saved_report *report,
					 struct json_object *event)
{
	json_object_object_del(event, report->is_tree ? "nodes" : "rows");
}

static inline struct json_object *saved_report_quality(const struct saved_report *report)
{
	return json_member(report->root, "quality");
}

/* NULL if it is of a whole recording. */
static inline const struct json_object *saved_report_shard(const struct saved_report *report)
{
	const struct json_object *shard = json_member(report->root, "shard");

	return json_is(shard, JSON_OBJECT) ? shard : NULL;
}

/* Whether --strict would have failed it, if only the binaries that pass `filter` mattered. */
bool saved_report_lacks_anything(const struct saved_report *report, const struct filter *filter);

/* Whether it counts the instructions of a trace, rather than samples. */
bool saved_event_is_traced(const struct json_object *event);
/* Whether it is a clock, whose counts are nanoseconds. */
bool saved_event_counts_time(const struct json_object *event);

/* Adds what keeps a report from being complete: "2 overflow, 1 missing_code, a partial file". */
void saved_quality_describe(const struct json_object *quality, struct text *text);
