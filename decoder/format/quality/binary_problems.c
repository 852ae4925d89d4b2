/* What is wrong with the binaries that a result rests on, be it from a trace or from samples. */
#include "base/cleanup.h"
#include "base/format/human.h"
#include "decoder/format/quality/problems.h"

/* A system-wide recording from another machine lacks hundreds. */
enum { MOST_NAMED = 5 };

/* The kernel's caveats matter even if the walk never got as far as its code. */
static bool is_traced_kernel(const struct quality *quality, const struct image *image)
{
	return image && quality->trace.queues.count &&
	       session_trace(quality->query->session)->settings.traces_kernel &&
	       image == machine_kernel_image(session_machine(quality->query->session));
}

static void add_code(struct problems *problems, enum problem_kind kind, struct image *image,
		     bool has_hole)
{
	AUTO(sentence_deinit) struct sentence why = { 0 };

	if ((has_hole ? image_explain_hole : image_explain)(image, &why))
		problems_add_sentence(problems, kind, NULL, &why);
}

static void add_missing_code(struct problems *problems, const struct quality *quality,
			     const struct binary_list *list)
{
	struct image *kernel = machine_kernel_image(session_machine(quality->query->session));

	vector_for_each(use, list) {
		if (use->runs && binary_use_is_unmet(use)) {
			add_code(problems, PROBLEM_MISSING_BINARY, use->image, use->has_hole);
			kernel = use->image == kernel ? NULL : kernel;
		}
	}
	if (is_traced_kernel(quality, kernel) && image_origin(kernel)->has_code)
		add_code(problems, PROBLEM_DOUBTFUL_BINARY, kernel, false);
}

static void add_missing_names(struct problems *problems, const struct binary_list *list)
{
	uint64_t count = 0, unnamed_samples = 0;

	vector_for_each(use, list) {
		AUTO(sentence_deinit) struct sentence why = { 0 };

		if (use->runs)
			continue;
		sentence_printf(&why, "%s sample%s: ", human_count(use->samples).text,
				human_plural(use->samples));
		if (!image_explain_names(use->image, &why))
			continue;
		if (++count <= MOST_NAMED)
			problems_add_sentence(problems, PROBLEM_MISSING_BINARY, NULL, &why);
		else
			unnamed_samples += use->samples;
	}
	if (count > MOST_NAMED)
		problems_add(problems, PROBLEM_MISSING_BINARY, NULL,
			     "%s sample%s: no symbols for %s more binar%s; --json lists all",
			     human_count(unnamed_samples).text, human_plural(unnamed_samples),
			     human_count(count - MOST_NAMED).text,
			     count - MOST_NAMED == 1 ? "y" : "ies");
}

static void add_missing_source(struct problems *problems, struct image *image)
{
	AUTO(sentence_deinit) struct sentence why = { 0 };

	if (image_explain_source(image, &why))
		problems_add(problems, PROBLEM_MISSING_SOURCE, NULL, "%s: %.*s; %s",
			     image_name(image), (int)sentence_cause_length(&why),
			     text_string(&why.text), sentence_hint(&why));
	problems->failed |= why.text.failed;
}

static void add_unverified(struct problems *problems, const struct binary_list *list)
{
	AUTO(text_deinit) struct text names = { 0 };
	bool lacks_own_id = false;
	uint64_t count = 0;

	/* No option would give a build-id to a vdso, or to a kallsyms or vmlinux that has none. */
	vector_for_each(use, list) {
		if (!binary_use_is_unverified(use) || use->mismatch ||
		    image_kind(use->image) != IMAGE_ELF)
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
		problems_add(problems, PROBLEM_DOUBTFUL_BINARY, NULL,
			     "%s: not verified for lack of a build-id, so perhaps not what ran; "
			     "%srecord with --buildid-mmap",
			     text_string(&names),
			     lacks_own_id
				     ? "link with -Wl,--build-id (Go: -ldflags=-B=gobuildid), and "
				     : "");
	problems->failed |= names.failed;
}

void problems_add_mismatch(struct problems *problems, const struct binary_use *use)
{
	AUTO(sentence_deinit) struct sentence why = { 0 };

	if (!use->mismatch || binary_use_is_unmet(use))
		return;
	if (use->uncertain_samples)
		sentence_printf(&why, "%s sample%s: ", human_count(use->uncertain_samples).text,
				human_plural(use->uncertain_samples));
	image_explain_doubt(use->image, use->mismatch, &why);
	problems_add_sentence(problems, PROBLEM_WRONG_BINARY, NULL, &why);
	problems->is_incomplete = true;
}

static void add_damage(struct problems *problems, const struct binary_list *list)
{
	vector_for_each(use, list) {
		const struct image_origin *origin = image_origin(use->image);

		if (origin->damage && *origin->damage_hint)
			problems_add(problems, PROBLEM_DOUBTFUL_BINARY, NULL, "%s; %s",
				     origin->damage, origin->damage_hint);
		else if (origin->damage)
			problems_add(problems, PROBLEM_DOUBTFUL_BINARY, NULL, "%s", origin->damage);
	}
}

void problems_add_binaries(struct problems *problems, const struct quality *quality)
{
	AUTO(binary_list_deinit) struct binary_list list = { 0 };

	problems->failed |= !quality_list_binaries(quality, &list);
	add_missing_code(problems, quality, &list);
	add_missing_names(problems, &list);
	add_damage(problems, &list);
	vector_for_each(use, &list)
		problems_add_mismatch(problems, use);
	add_unverified(problems, &list);
	vector_for_each(use, &list)
		add_missing_source(problems, use->image);
	vector_for_each(use, &list)
		problems->is_incomplete |= binary_use_is_unmet(use);
}
