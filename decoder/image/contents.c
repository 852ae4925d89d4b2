#include "decoder/image/contents.h"

#include "decoder/image/find/companions.h"
#include "decoder/image/find/files.h"
#include "decoder/image/kernel/running_kernel.h"

void contents_found(struct contents *contents, const struct search *search, const char *path)
{
	contents->origin.file = path;
	contents->origin.status = IMAGE_UNVERIFIABLE;
	vector_for_each(place, &search->places) {
		if (place->path == path) {
			contents->origin.status = place->status;
			contents->origin.mismatch = contents->origin.mismatch ?: place->mismatch;
		}
	}
}

void contents_note_damage(struct contents *contents, const char *damage, const char *hint)
{
	contents->origin.damage = damage;
	contents->origin.damage_hint = hint;
}

void contents_use_elf(struct contents *contents, struct search *search, const char *name,
		      const char *path)
{
	const GElf_Ehdr *header = &contents->elf.header;

	contents->elf_path = path;
	if (add_saturating(header->e_shoff, (uint64_t)header->e_shnum * header->e_shentsize) >
	    contents->elf.bytes.size)
		contents_note_damage(
			contents,
			search_printf(search, "%s: is cut short, so its symbols are missing", path),
			"copy it again");
	if (elf_section_of_type(&contents->elf, SHT_SYMTAB).handle &&
	    elf_section_named(&contents->elf, ".debug_info").handle)
		return;
	contents->debug_path =
		search_open_debug(search, &contents->elf, name, path, &contents->debug);
	if (!contents->origin.symbol_file)
		contents->origin.symbol_file = contents->debug_path;
}

void contents_note_bad_lines(struct contents *contents, struct search *search, const char *path,
			     struct bad_lines bad, const char *form)
{
	if (bad.count)
		contents_note_damage(
			contents,
			search_printf(search, "%s: line %zu: expected %s; skipped %zu such line%s",
				      path, bad.first, form, bad.count, bad.count > 1 ? "s" : ""),
			bad.advice);
}

void contents_deinit(struct contents *contents)
{
	elf_file_deinit(&contents->elf);
	elf_file_deinit(&contents->debug);
	elf_file_deinit(&contents->kcore);
	vector_deinit(&contents->listed);
	vector_deinit(&contents->uncertain);
	mapped_file_deinit(&contents->plain);
	kallsyms_deinit(&contents->kallsyms);
	free((void *)contents->jit.items);
}

static void use_elf(struct contents *contents, const struct image_spec *spec, struct search *search,
		    const char *path)
{
	if (!path)
		return;
	contents_found(contents, search, path);
	contents->flat = contents->elf.bytes;
	contents->placement.file = &contents->elf;
	contents_use_elf(contents, search, spec->path, path);
}

/* It needs no build-id to be believed, but a copy with symbols is better than one without. */
static const char *open_very_file(struct search *search, struct elf_file *file)
{
	const struct image_spec *spec = search->spec;
	struct error ignored;

	if (*search->build_id || spec->evidence.of_present.status != IMAGE_VERIFIED ||
	    search->search_path->symfs.count ||
	    !files_open_elf(search->search_path, spec->path, file, &ignored))
		return NULL;
	if (*file->id.digits || elf_section_of_type(file, SHT_SYMTAB).handle)
		return search_accept(search, spec->path, file) ? spec->path : NULL;
	elf_file_deinit(file);
	return NULL;
}

void load_elf(struct contents *contents, const struct image_spec *spec, struct search *search)
{
	const char *path = open_very_file(search, &contents->elf);

	if (!path) {
		search_add_recorded(search, spec->path, "elf");
		path = search_open_elf(search, &contents->elf);
	}
	if (path && spec->evidence.is_on_this_machine) {
		struct candidate candidate = search_examine(search, path);

		contents->origin.is_very_file = trust_is_very_file(&spec->evidence, &candidate);
	}
	use_elf(contents, spec, search, path);
}

static const char *open_own_vdso(struct search *search, struct elf_file *file)
{
	static const char path[] = "this machine's vdso";

	if ((!*search->build_id && !search->spec->evidence.is_running) ||
	    search->search_path->bundle || !running_kernel_open_vdso(file))
		return NULL;
	/* Another kernel's vdso is not a rebuilt binary: the recorded one is just missing. */
	if (*search->build_id && !hex_id_matches(file->id.digits, search->build_id)) {
		search_note(search, path, IMAGE_MISSING, "");
		elf_file_deinit(file);
		return NULL;
	}
	search_note(search, path, IMAGE_VERIFIED, "");
	return path;
}

void load_vdso(struct contents *contents, const struct image_spec *spec, struct search *search)
{
	search_add_recorded(search, spec->path, "vdso");

	const char *path = search_open_elf(search, &contents->elf);

	use_elf(contents, spec, search, path ? path : open_own_vdso(search, &contents->elf));
}

void load_bytes(struct contents *contents, const struct image_spec *spec, struct search *search)
{
	struct symbol symbol = { .end = MAX(spec->size, spec->code.size),
				 .name = spec->symbol,
				 .binding = BINDING_GLOBAL,
				 .has_size = true };

	contents->flat = spec->code;
	if (spec->code.size || spec->symbol)
		contents->origin.status = IMAGE_VERIFIED;
	if (spec->symbol && !vector_push(&contents->listed, symbol))
		search->failed = true;
}

void load_raw_file(struct contents *contents, const struct image_spec *spec, struct search *search)
{
	struct error not_elf;

	if (!search_open_plain(search, spec->path, &contents->plain))
		return;
	contents_found(contents, search, spec->path);
	if (files_open_elf(search->search_path, spec->path, &contents->elf, &not_elf))
		use_elf(contents, spec, search, spec->path);
	contents->flat = contents->plain.bytes;
}
