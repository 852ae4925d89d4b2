#include "decoder/image/contents.h"

#include <link.h>
#include <sys/auxv.h>

#include "decoder/image/companions.h"
#include "decoder/image/files.h"

void contents_found(struct contents *contents, const struct search *search, const char *path)
{
	contents->origin.file = path;
	contents->origin.status = IMAGE_UNVERIFIABLE;
	vector_for_each(place, &search->places)
		if (place->path == path)
			contents->origin.status = place->status;
}

void contents_use_elf(struct contents *contents, struct search *search, const char *name,
		      const char *path)
{
	const GElf_Ehdr *header = &contents->elf.header;

	contents->elf_path = path;
	if (add_saturating(header->e_shoff, (uint64_t)header->e_shnum * header->e_shentsize) >
	    contents->elf.bytes.size)
		contents->origin.damage = search_printf(
			search, "%s: is cut short, so its symbols are missing; copy it again",
			path);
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
		contents->origin.damage = search_printf(
			search, "%s: line %zu: expected %s; skipped %zu such line%s%s", path,
			bad.first, form, bad.count, bad.count > 1 ? "s" : "", bad.advice);
}

void contents_deinit(struct contents *contents)
{
	elf_file_deinit(&contents->elf);
	elf_file_deinit(&contents->debug);
	elf_file_deinit(&contents->kcore);
	vector_deinit(&contents->listed);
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

void load_elf(struct contents *contents, const struct image_spec *spec, struct search *search)
{
	search_add_recorded(search, spec->path, "elf");
	use_elf(contents, spec, search, search_open_elf(search, &contents->elf));
}

static const char *open_own_vdso(struct search *search, struct elf_file *file)
{
	static const char path[] = "this machine's vdso";
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
	struct error err;

	if (!header || !*search->build_id || search->locator->bundle)
		return NULL;

	/* The section headers come last. */
	size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
	void *copy = malloc(size);

	if (!copy || !elf_file_init_memory(file, memcpy(copy, header, size), size, &err))
		return NULL;
	/* Another kernel's vdso is not a rebuilt binary: the recorded one is just missing. */
	if (!hex_id_matches(file->id.digits, search->build_id)) {
		search_note(search, path, IMAGE_MISSING, "");
		elf_file_deinit(file);
		return NULL;
	}
	return search_accept(search, path, file) ? path : NULL;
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
	if (spec->code.size)
		contents->origin.status = IMAGE_VERIFIED;
	if (spec->symbol && !vector_push(&contents->listed, symbol))
		search->failed = true;
}

void load_raw_file(struct contents *contents, const struct image_spec *spec, struct search *search)
{
	struct error not_elf;

	search_add(search, spec->path);
	if (!search_open_plain(search, &contents->plain))
		return;
	contents_found(contents, search, spec->path);
	if (files_open_elf(search->locator, spec->path, &contents->elf, &not_elf))
		use_elf(contents, spec, search, spec->path);
	contents->flat = contents->plain.bytes;
}
