/* What to tell the user about an image. */
#include "decoder/image/image_private.h"

#define KCORE_CURE "record with `perf record --kcore`"

static const char *const cures[] = {
	[IMAGE_ELF] = "copy it from the traced machine and pass --symfs or --binary",
	[IMAGE_VDSO] = "copy ~/.debug from the traced machine and pass --buildid-dir",
	[IMAGE_KERNEL] =
		KCORE_CURE " (--vmlinux decodes only a part, since the kernel patches itself)",
	[IMAGE_MODULE] = KCORE_CURE " (its .ko under --symfs gives names alone)",
	[IMAGE_ANONYMOUS] = "have its compiler write a jitdump (a perf map gives names alone)",
	[IMAGE_JITDUMP] = "copy it from the traced machine and pass --symfs or --binary",
	[IMAGE_BYTES] = "record as root, with --kcore and without --no-bpf-event",
	[IMAGE_RAW_FILE] = "correct its line in the --images list",
};

/* Where less will do than for code. */
static const char *const cures_for_names[ARRAY_SIZE(cures)] = {
	[IMAGE_KERNEL] =
		"pass --kallsyms with a copy of the traced machine's /proc/kallsyms, or --vmlinux",
	[IMAGE_MODULE] = "pass --kallsyms, or --symfs with its .ko",
	[IMAGE_ANONYMOUS] =
		"have its compiler write a perf map or a jitdump, or pass its map with --binary",
};

/* Where there is a file, and something speaks against it. */
static const char *const cures_for_mismatches[ARRAY_SIZE(cures)] = {
	[IMAGE_ELF] =
		"pass the original from another folder, under its name, with --binary, and record with --buildid-mmap",
	[IMAGE_KERNEL] =
		"pass the kallsyms of the boot that was recorded, or the --vmlinux of its build",
	[IMAGE_ANONYMOUS] = "pass a copy of that process's own map with --binary",
	[IMAGE_JITDUMP] = "pass that process's own jitdump with --binary, and record with -k mono",
};

static const char *cure_for(const struct image *image, enum mismatch mismatch)
{
	enum image_kind kind = image->spec.kind;

	if (mismatch == MISMATCH_REUSED)
		return kind == IMAGE_JITDUMP
			       ? "record with -k mono"
			       : "have its compiler write a jitdump, and record with -k mono";
	if (mismatch == MISMATCH_HIDDEN)
		return "record with kernel.kptr_restrict=0, or pass the --kallsyms of that boot";
	if (mismatch == MISMATCH_CUT)
		return kind == IMAGE_KERNEL
			       ? "it ends before the kernel's text does, so copy it again"
			       : "copy it again after the process has ended, or end its last line with a newline";
	if (mismatch && cures_for_mismatches[kind])
		return cures_for_mismatches[kind];
	if (kind == IMAGE_VDSO && !*image->search.build_id)
		return "run `ptdecode pack` on the traced machine, before it boots another kernel";
	if (kind == IMAGE_ELF && path_is_deleted(image->name))
		return "pass a copy of it, under the name that it had, with --binary";
	return cures[kind];
}

const char *image_status_name(enum image_status status)
{
	static const char *const names[] = {
		[IMAGE_NOT_NEEDED] = "not_needed",     [IMAGE_VERIFIED] = "verified",
		[IMAGE_UNVERIFIABLE] = "unverifiable", [IMAGE_MISSING] = "missing",
		[IMAGE_DIFFERENT] = "different",       [IMAGE_UNREADABLE] = "unreadable",
	};

	return names[status];
}

static void add_title(const struct image *image, struct text *out)
{
	text_add(out, image->name);
	if (image->spec.kind == IMAGE_ANONYMOUS)
		text_printf(out, " of process %u", image->spec.pid);
	if (*image->search.build_id)
		text_printf(out, " (build-id %s)", image->search.build_id);
}

/* Unless the refusal that follows begins with the same path. */
static void add_subject(struct image *image, struct text *out)
{
	const struct image_origin *origin = image_origin(image);

	for (size_t i = 0; i < origin->place_count; i++) {
		const struct image_place *place = &origin->places[i];

		if (place->status != IMAGE_DIFFERENT)
			continue;
		if (place->mismatch && strcmp(place->path, image->name) == 0)
			return;
		break;
	}
	text_add(out, " for ");
	add_title(image, out);
}

void image_place_explain(const struct image_place *place, struct text *out)
{
	if (place->mismatch)
		text_add(out, mismatch_explanation(place->mismatch));
	else if (place->status == IMAGE_DIFFERENT)
		text_printf(out, "has %s%s", *place->detail ? "build-id " : "no build-id",
			    place->detail);
	else
		text_add(out, place->status == IMAGE_MISSING ? "not there" : place->detail);
}

/* Names the first file that was there and would not do. */
static void add_refusal(const struct image_origin *origin, struct text *out)
{
	for (size_t i = 0; i < origin->place_count; i++) {
		const struct image_place *place = &origin->places[i];

		if (place->status == IMAGE_UNREADABLE && origin->status != IMAGE_DIFFERENT)
			text_printf(out, ": %s: %s", place->path, place->detail);
		else if (place->status == IMAGE_DIFFERENT && place->mismatch)
			text_printf(out, ": %s is probably not what ran, as %s", place->path,
				    mismatch_explanation(place->mismatch));
		else if (place->status == IMAGE_DIFFERENT)
			text_printf(out, ": %s is a different build, with %s%s", place->path,
				    *place->detail ? "build-id " : "no build-id", place->detail);
		else
			continue;
		return;
	}
}

void image_explain_doubt(struct image *image, enum mismatch mismatch, struct sentence *out)
{
	const struct contents *contents = image_contents(image);
	const char *file = contents->kallsyms_path ?: contents->origin.file;

	if (mismatch == MISMATCH_TRACE)
		sentence_printf(
			out, "%s is probably not what ran, as %s, so names and counts may be wrong",
			file, mismatch_explanation(mismatch));
	else
		sentence_printf(out, "names from %s are uncertain, as %s", file,
				mismatch_explanation(mismatch));
	sentence_printf(out, "; %s", cure_for(image, mismatch));
}

bool image_is_unverified(struct image *image)
{
	enum image_kind kind = image->spec.kind;

	/* These kinds never have a build-id. */
	return image_origin(image)->status == IMAGE_UNVERIFIABLE && kind != IMAGE_RAW_FILE &&
	       kind != IMAGE_JITDUMP && kind != IMAGE_ANONYMOUS;
}

/* What there is to say of an image whose code is at hand, or NULL. */
static const char *doubt(struct image *image)
{
	const struct contents *contents = image_contents(image);

	if (contents->caveat)
		return contents->caveat;
	if (contents->origin.code_may_be_patched)
		return "its code comes from a vmlinux, which may not match what ran because the "
		       "kernel patches itself; " KCORE_CURE;
	if (image_is_unverified(image))
		return "the recording has no build-id for it, so the file may not be the one that "
		       "ran; record with --buildid-mmap";
	return NULL;
}

bool image_explain(struct image *image, struct sentence *out)
{
	const struct image_origin *origin = image_origin(image);

	if (origin->has_code) {
		const char *text = doubt(image);

		if (text) {
			add_title(image, &out->text);
			text_add(&out->text, ": ");
			sentence_add(out, text);
		}
		return text;
	}
	sentence_add(out, origin->file ? "names but no code" : "no code");
	add_subject(image, &out->text);
	add_refusal(origin, &out->text);
	sentence_printf(out, "; %s",
			cure_for(image, origin->file ? MISMATCH_NONE : origin->mismatch));
	if (image->contents.caveat)
		sentence_printf(out, "; %s", image->contents.caveat);
	return true;
}

bool image_explain_hole(struct image *image, struct sentence *out)
{
	const struct contents *contents = image_contents(image);

	if (!contents->memory || contents->origin.code_may_be_patched)
		return image_explain(image, out);
	sentence_add(
		out,
		"the kernel ran code that is not in the recording's kcore, such as a module or a "
		"seccomp filter that came later; load modules before recording, and have filters "
		"interpreted, with sysctl net.core.bpf_jit_enable=0");
	return true;
}

bool image_explain_names(struct image *image, struct sentence *out)
{
	const struct image_origin *origin = image_origin(image);
	enum image_kind kind = image->spec.kind;

	if (!image_status_is_lack(origin->status))
		return false;
	sentence_add(out, "no symbols");
	add_subject(image, &out->text);
	add_refusal(origin, &out->text);
	sentence_printf(out, "; %s",
			cures_for_names[kind] && !origin->mismatch
				? cures_for_names[kind]
				: cure_for(image, origin->mismatch));
	return true;
}
