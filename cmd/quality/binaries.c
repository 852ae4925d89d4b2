/* What is wrong with the binaries that a result rests on, be it from a trace or from samples. */
#include "base/cleanup.h"
#include "cmd/output/message.h"
#include "cmd/quality/parts.h"
#include "decoder/format/human.h"

/* A system-wide recording from another machine lacks hundreds. */
enum { MOST_NAMED = 5 };

static void binary_list_deinit(struct binary_list *list)
{
	vector_deinit(list);
}

/* The kernel's caveats matter even if the walk never got as far as its code. */
static bool is_traced_kernel(const struct quality *quality, const struct image *image)
{
	return image && quality->trace.queues.count &&
	       session_trace(quality->query->session)->settings.traces_kernel &&
	       image == machine_kernel_image(session_machine(quality->query->session));
}

static void warn_of_code(struct output *out, struct image *image, bool has_hole)
{
	AUTO(text_deinit) struct text text = { 0 };

	if ((has_hole ? image_explain_hole : image_explain)(image, &text))
		message_warn(out, "%s", text_string(&text));
}

static void warn_of_missing_code(struct output *out, const struct quality *quality,
				 const struct binary_list *list)
{
	struct image *kernel = machine_kernel_image(session_machine(quality->query->session));

	vector_for_each(use, list) {
		if (use->runs && binary_use_is_unmet(use)) {
			warn_of_code(out, use->image, use->has_hole);
			kernel = use->image == kernel ? NULL : kernel;
		}
	}
	if (is_traced_kernel(quality, kernel) && image_origin(kernel)->has_code)
		warn_of_code(out, kernel, false);
}

static void warn_of_missing_names(struct output *out, const struct binary_list *list)
{
	uint64_t count = 0, unnamed_samples = 0;

	vector_for_each(use, list) {
		AUTO(text_deinit) struct text text = { 0 };

		if (use->runs || !image_explain_names(use->image, &text))
			continue;
		if (++count <= MOST_NAMED)
			message_warn(out, "%s sample%s: %s", human_count(use->samples).text,
				     human_plural(use->samples), text_string(&text));
		else
			unnamed_samples += use->samples;
	}
	if (count > MOST_NAMED)
		message_warn(out, "%s sample%s: no symbols for %s more binar%s; --json lists all",
			     human_count(unnamed_samples).text, human_plural(unnamed_samples),
			     human_count(count - MOST_NAMED).text,
			     count - MOST_NAMED == 1 ? "y" : "ies");
}

static void warn_of_missing_source(struct output *out, struct image *image)
{
	AUTO(text_deinit) struct text text = { 0 };

	if (image_explain_source(image, &text))
		message_warn(out, "%s: %s", image_name(image), text_string(&text));
}

static bool is_unverified(const struct binary_use *use)
{
	return !binary_use_is_unmet(use) && (use->mismatch || image_is_unverified(use->image));
}

static void warn_of_unverified(struct output *out, const struct binary_list *list)
{
	AUTO(text_deinit) struct text names = { 0 };
	bool lacks_own_id = false;
	uint64_t count = 0;

	/* No option would give a build-id to a vdso, or to a kallsyms or vmlinux that has none. */
	vector_for_each(use, list) {
		if (!is_unverified(use) || use->mismatch || image_kind(use->image) != IMAGE_ELF)
			continue;
		/* perf lists no id for a mere caller, so this would be said of most recordings. */
		if (!use->runs && !use->is_sampled && image_origin(use->image)->is_very_file)
			continue;
		lacks_own_id |= !*image_origin(use->image)->build_id;
		if (++count <= MOST_NAMED)
			text_printf(&names, "%s%s", count > 1 ? ", " : "", image_name(use->image));
	}
	if (count > MOST_NAMED)
		text_printf(&names, " and %s more", human_count(count - MOST_NAMED).text);
	if (count)
		message_warn(out,
			     "%s: not verified for lack of a build-id, so perhaps not what ran; "
			     "%srecord with --buildid-mmap",
			     text_string(&names),
			     lacks_own_id
				     ? "link with -Wl,--build-id (Go: -ldflags=-B=gobuildid), and "
				     : "");
}

void quality_warn_of_mismatch(struct output *out, const struct binary_use *use)
{
	AUTO(text_deinit) struct text text = { 0 };

	if (!use->mismatch || binary_use_is_unmet(use))
		return;
	if (use->uncertain_samples)
		text_printf(&text, "%s sample%s: ", human_count(use->uncertain_samples).text,
			    human_plural(use->uncertain_samples));
	image_explain_doubt(use->image, use->mismatch, &text);
	message_warn(out, "%s", text_string(&text));
	out->writer.is_incomplete = true;
}

static void warn_of_damage(struct output *out, const struct binary_list *list)
{
	vector_for_each(use, list)
		if (image_origin(use->image)->damage)
			message_warn(out, "%s", image_origin(use->image)->damage);
}

void quality_warn_of_binaries(struct output *out, const struct quality *quality)
{
	AUTO(binary_list_deinit) struct binary_list list = { 0 };

	if (!quality_list_binaries(quality, &list))
		message_warn(out, "out of memory, so not all missing binaries are named");
	warn_of_missing_code(out, quality, &list);
	warn_of_missing_names(out, &list);
	warn_of_damage(out, &list);
	vector_for_each(use, &list)
		quality_warn_of_mismatch(out, use);
	warn_of_unverified(out, &list);
	vector_for_each(use, &list)
		warn_of_missing_source(out, use->image);
	vector_for_each(use, &list)
		if (binary_use_is_unmet(use))
			out->writer.is_incomplete = true;
}

void quality_print_binary_json(struct json *json, struct binary_use use)
{
	const struct image_origin *origin = image_origin(use.image);

	json_begin_object(json, NULL);
	json_string(json, "dso", image_name(use.image));
	json_optional_string(json, "build_id", *origin->build_id ? origin->build_id : NULL);
	json_string(json, "status", image_status_name(origin->status));
	json_optional_string(json, "misfit", use.mismatch ? mismatch_name(use.mismatch) : NULL);
	if (use.samples)
		json_unsigned(json, "samples", use.samples);
	if (use.uncertain_samples)
		json_unsigned(json, "uncertain_samples", use.uncertain_samples);
	json_end_object(json);
}

static int by_json_identity(const void *left, const void *right)
{
	const struct binary_use *a = left, *b = right;

	return image_compare(a->image, b->image)
		       ?: strcmp(image_status_name(image_status(a->image)),
				 image_status_name(image_status(b->image)));
}

static int most_sampled_first(const void *left, const void *right)
{
	const struct binary_use *a = left, *b = right;

	return COMPARE(b->samples, a->samples) ?: by_json_identity(a, b);
}

/* Those that would read the same, such as each process's //anon, are one entry, as in `merge`. */
static void print_those(struct json *json, const char *key, const struct binary_list *by_identity,
			bool (*belongs)(const struct binary_use *))
{
	AUTO(binary_list_deinit) struct binary_list entries = { 0 };

	vector_for_each(use, by_identity) {
		if (!belongs(use))
			continue;
		if (!entries.count || by_json_identity(vector_last(&entries), use) != 0) {
			json->text->failed |= !vector_push(&entries, *use);
			continue;
		}

		struct binary_use *entry = vector_last(&entries);

		entry->samples += use->samples;
		entry->uncertain_samples += use->uncertain_samples;
		entry->mismatch = MAX(entry->mismatch, use->mismatch);
	}
	vector_sort(&entries, most_sampled_first);
	json_begin_array(json, key);
	vector_for_each(entry, &entries)
		quality_print_binary_json(json, *entry);
	json_end_array(json);
}

void quality_print_binaries_json(struct json *json, const struct quality *quality)
{
	AUTO(binary_list_deinit) struct binary_list list = { 0 };
	bool are_right = true;

	json->text->failed |= !quality_list_binaries(quality, &list);
	vector_for_each(use, &list)
		are_right &= !binary_use_is_wrong(use);
	json_bool(json, "has_binaries", are_right);
	vector_sort(&list, by_json_identity);
	print_those(json, "missing_binaries", &list, binary_use_is_unmet);
	print_those(json, "unverified_binaries", &list, is_unverified);
}
