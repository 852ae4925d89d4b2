#include "decoder/format/export/code/pgo.h"

#include "base/cleanup.h"
#include "base/format/human.h"
#include "decoder/analysis/code/ranges.h"
#include "decoder/format/export/binaries.h"

enum { TEXT_PAGE_SIZE = 4096 };

/* From offsets to a client's addresses. */
struct translation {
	struct image *image; /* NULL if offsets stay as they are */
	uint64_t base;
};

static bool translation_init(struct translation *translation, struct image *image,
			     enum pgo_base base, struct error *err)
{
	AUTO(sentence_deinit) struct sentence why = { 0 };
	uint64_t text_address;

	*translation = (struct translation){ 0 };
	if (base == PGO_FILE_OFFSETS)
		return image_kind(image) == IMAGE_ELF || image_kind(image) == IMAGE_RAW_FILE ||
		       error_set(err, ERROR_NO_DATA,
				 "%s has no file offsets, which this format needs; "
				 "try --format llvm or bolt%s",
				 image_name(image),
				 image_kind(image) == IMAGE_KERNEL ? ", with --vmlinux" : "");
	if (!image_text_address(image, &text_address)) {
		if (image_kind(image) == IMAGE_KERNEL)
			sentence_add(&why,
				     "only the kernel's image has them; pass it with --vmlinux");
		else if (!image_explain(image, &why))
			sentence_printf(&why, "%s is no ELF file", image_name(image));
		sentence_to_error(&why, ERROR_NO_DATA, err);
		return error_wrap(err, "this format needs the binary's addresses");
	}
	translation->image = image;
	if (base == PGO_FROM_TEXT_PAGE)
		translation->base = text_address - text_address % TEXT_PAGE_SIZE;
	return true;
}

/* False for a place outside the binary's segments. */
static bool translate(const struct translation *translation, uint64_t *place)
{
	if (translation->image && (!image_offset_to_address(translation->image, *place, place) ||
				   *place < translation->base))
		return false;
	*place -= translation->base;
	return true;
}

static bool add_ranges(struct pgo_profile *pgo, const struct image_profile *code,
		       const struct translation *translation)
{
	size_t kept = 0;

	if (!code_ranges_init(&pgo->ranges, code))
		return false;
	vector_for_each(range, &pgo->ranges)
		if (translate(translation, &range->first) && translate(translation, &range->last))
			pgo->ranges.items[kept++] = *range;
	pgo->ranges.count = kept;
	return true;
}

static bool add_branches(struct pgo_profile *pgo, const struct image_profile *code,
			 const struct translation *translation)
{
	vector_for_each(each, &code->branches) {
		struct code_branch branch = *each;

		if (branch.other == code->image && translate(translation, &branch.from) &&
		    translate(translation, &branch.to) && !vector_push(&pgo->branches, branch))
			return false;
	}
	vector_for_each(each, &code->arrivals) {
		struct code_branch branch = *each;

		if (translate(translation, &branch.to) && !vector_push(&pgo->arrivals, branch))
			return false;
	}
	return true;
}

static bool add_hits(struct pgo_profile *pgo, const struct image_profile *code,
		     const struct translation *translation)
{
	vector_for_each(each, &code->hits) {
		struct code_hit hit = *each;

		if (translate(translation, &hit.offset) && !vector_push(&pgo->hits, hit))
			return false;
	}
	return true;
}

static void pgo_profile_deinit(struct pgo_profile *pgo)
{
	code_ranges_deinit(&pgo->ranges);
	vector_deinit(&pgo->branches);
	vector_deinit(&pgo->arrivals);
	vector_deinit(&pgo->hits);
}

bool pgo_export(const struct export_job *job, const struct pgo_client *client, struct error *err)
{
	AUTO(code_profile_deinit) struct code_profile profile;
	AUTO(pgo_profile_deinit) struct pgo_profile pgo = { 0 };
	const char *name = session_name(job->query->session);
	const struct image_profile *code;
	struct translation translation;

	if (!export_code_profile(job, &profile, err) ||
	    !(code = export_one_binary(job, &profile, err)))
		return false;
	if (profile.flow == CODE_FLOW_NONE && !client->takes_samples)
		return error_set(err, ERROR_NO_DATA,
				 "%s does not say which branches were taken; "
				 "record with -e intel_pt//u, or with -j any,u",
				 name);
	if (!translation_init(&translation, code->image, client->base, err))
		return error_wrap(err, "%s", name);
	if (!add_ranges(&pgo, code, &translation) || !add_branches(&pgo, code, &translation) ||
	    !add_hits(&pgo, code, &translation))
		return error_no_memory(err);
	if (!pgo.ranges.count && !(client->takes_samples && pgo.hits.count))
		return error_set(err, ERROR_NO_DATA,
				 "%s has no run of instructions in %s; "
				 "record for longer, or choose another binary with --dsos",
				 name, image_name(code->image));
	if (profile.impossible_ranges)
		writer_warn(job->out,
			    "%s: left out %s range%s between LBR entries "
			    "that cannot have followed one another",
			    name, human_count(profile.impossible_ranges).text,
			    human_plural(profile.impossible_ranges));
	client->write(job->out, &pgo);
	return true;
}

void pgo_write_pair(struct writer *out, uint64_t first, const char *separator, uint64_t second,
		    uint64_t count)
{
	text_add_hex(&out->text, first, 0, '0');
	text_add(&out->text, separator);
	text_add_hex(&out->text, second, 0, '0');
	text_add_char(&out->text, ':');
	text_add_decimal(&out->text, count, 0, '0');
	text_add_char(&out->text, '\n');
	writer_flush_if_full(out);
}

void pgo_write_ranges(struct writer *out, const struct code_ranges *ranges)
{
	text_printf(&out->text, "%zu\n", ranges->count);
	vector_for_each(range, ranges)
		pgo_write_pair(out, range->first, "-", range->last, range->count);
}
