#include "cmd/diff/side.h"

#include "base/cleanup.h"
#include "cmd/report/report.h"

static bool decode(struct diff_side *side, const char *path, const struct saved_file *file,
		   const struct recording_options *options, const struct sort_order *order,
		   struct output *out, struct error *err)
{
	struct recording_options of_this_file = *options;
	AUTO(recording_deinit) struct recording recording;

	if (file->is_consumed) {
		of_this_file.contents = file->contents.bytes;
		path = file->name;
	}
	of_this_file.input.files = (struct string_list){ &path, 1 };
	if (!recording_init(&recording, &of_this_file, out, err))
		return false;

	AUTO(profile_deinit) struct profile profile;

	if (!profile_init(&profile, recording.session, order, err))
		return false;
	if (!recording_conclude(&recording, out, &profile.quality, err))
		return false;

	AUTO(text_deinit)
	struct text json = report_as_json(&profile, &(struct format_options){ 0 });

	if (json.failed)
		return error_no_memory(err);
	return saved_reports_parse(&side->storage, text_bytes(&json),
				   session_name(recording.session), err);
}

static bool check_keys(const struct saved_report *report, const struct filter *filter,
		       const struct sort_order *order, struct error *err)
{
	const bool is_filtered[SORT_KEY_COUNT] = {
		[SORT_COMM] = !name_set_is_empty(&filter->comms),
		[SORT_PID] = filter->pids.count,
		[SORT_TID] = filter->tids.count,
		[SORT_CPU] = filter->cpus.count,
		[SORT_DSO] = !name_set_is_empty(&filter->dsos),
		[SORT_SYMBOL] = !name_set_is_empty(&filter->symbols),
	};

	for (enum sort_key key = 0; key < SORT_KEY_COUNT; key++)
		if ((is_filtered[key] || sort_order_has(order, key)) &&
		    !saved_report_sorts_by(report, sort_key_name(key)))
			return error_set(err,
					 "%s: its rows have no %s to %s by; save it with that "
					 "among the keys of --sort",
					 report->name, sort_key_name(key),
					 is_filtered[key] ? "filter" : "compare");
	if (filter->time.count)
		return error_set(err, "%s: a saved report has no times; give --time to 'report'",
				 report->name);
	return true;
}

bool diff_side_init(struct diff_side *side, const char *path,
		    const struct recording_options *options, const struct sort_order *order,
		    struct output *out, struct error *err)
{
	AUTO(saved_file_deinit) struct saved_file file;

	*side = (struct diff_side){ 0 };
	if (!saved_file_init(&file, path, err) ||
	    !(file.holds_json ? saved_reports_read(&side->storage, &file, err)
			      : decode(side, path, &file, options, order, out, err)))
		return false;
	side->report = &side->storage.items[0];
	if (!file.holds_json)
		return true;
	if (side->storage.count > 1)
		return error_set(err, "%s holds %zu reports; add them up with 'ptdecode merge'",
				 file.name, side->storage.count);
	if (saved_report_shard(side->report))
		return error_set(err, "%s is one shard; add them all up with 'ptdecode merge'",
				 file.name);
	if (json_is_true_at(side->report->root, "inline"))
		return error_set(err, "%s has rows for inlined functions; save it without --inline",
				 file.name);
	side->filter = &options->filter;
	out->remarks->tell_of_gaps |= saved_report_lacks_anything(side->report, side->filter);
	return check_keys(side->report, side->filter, order, err);
}

void diff_side_deinit(struct diff_side *side)
{
	saved_reports_deinit(&side->storage);
}

bool diff_side_keeps_event(const struct diff_side *side, const struct json_value *event)
{
	return !side->filter || filter_passes_event(side->filter, json_string_at(event, "name"));
}

bool diff_side_keeps_binary(const struct diff_side *side, const struct json_value *binary)
{
	return !side->filter || filter_passes_dso(side->filter, json_string_at(binary, "dso"));
}

static int32_t id_at(const struct json_value *row, const char *key)
{
	const struct json_value *id = json_member(row, key);

	return json_is(id, JSON_COUNT) && id->count <= INT32_MAX ? (int32_t)id->count : -1;
}

bool diff_side_keeps_row(const struct diff_side *side, const struct json_value *row)
{
	const struct filter *filter = side->filter;

	return !filter || (filter_passes_cpu(filter, id_at(row, "cpu")) &&
			   filter_passes_task(filter, id_at(row, "pid"), id_at(row, "tid"),
					      json_string_at(row, "comm")) &&
			   filter_passes_dso(filter, json_string_at(row, "dso")) &&
			   (filter_passes_symbol(filter, json_string_at(row, "symbol")) ||
			    filter_passes_symbol(filter, json_string_at(row, "linkage_name"))));
}
