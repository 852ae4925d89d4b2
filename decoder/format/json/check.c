#include "base/cleanup.h"
#include "decoder/format/json/quality.h"
#include "decoder/format/json/results.h"

static void print_binary(struct json *json, const struct binary_use *use)
{
	const struct image_origin *origin = image_origin(use->image);

	json_begin_object(json, NULL);
	json_string(json, "dso", image_name(use->image));
	json_optional_string(json, "build_id", *origin->build_id ? origin->build_id : NULL);
	json_string(json, "state", binary_state_name(use));
	json_optional_string(json, "misfit", use->mismatch ? mismatch_name(use->mismatch) : NULL);
	json_optional_string(json, "file", origin->file);
	json_optional_string(json, "symbol_file", origin->symbol_file);
	json_begin_array(json, "places");
	for (size_t i = 0; i < origin->place_count; i++) {
		const struct image_place *place = &origin->places[i];

		json_begin_object(json, NULL);
		json_string(json, "path", place->path);
		json_string(json, "status", image_status_name(place->status));
		json_optional_string(json, "detail", *place->detail ? place->detail : NULL);
		json_optional_string(json, "misfit",
				     place->mismatch ? mismatch_name(place->mismatch) : NULL);
		json_end_object(json);
	}
	json_end_array(json);
	json_end_object(json);
}

void verdict_print_json(struct writer *out, const struct verdict *verdict)
{
	AUTO(text_deinit) struct text line = { 0 };
	struct json json = json_begin_result(&out->text, CHECK_SCHEMA,
					     session_name(verdict->profile.quality.query->session));

	json_bool(&json, "passed", verdict->passed);
	json_begin_array(&json, "checks");
	for (size_t i = 0; i < verdict->finding_count; i++) {
		json_begin_object(&json, NULL);
		json_string(&json, "name", verdict->findings[i].name);
		json_bool(&json, "passed", verdict->findings[i].passed);
		json_string(&json, "detail", verdict->findings[i].detail);
		json_end_object(&json);
	}
	json_end_array(&json);
	json_begin_array(&json, "problems");
	vector_for_each(problem, &verdict->problems.list)
		json_string(&json, NULL, problem_text(problem, false, &line));
	json_end_array(&json);
	json_begin_array(&json, "binaries");
	vector_for_each(use, &verdict->binaries)
		print_binary(&json, use);
	json_end_array(&json);
	quality_print_json(&json, &verdict->profile.quality);
	json_end_object(&json);
}
