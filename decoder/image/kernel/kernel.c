/*
 * The kernel and its modules. Names come from the first of --kallsyms, the recording's kcore_dir, a
 * vmlinux and a kallsyms with the right build-id. Code comes from a kcore, or else from the
 * vmlinux.
 */
#include <dirent.h>

#include "base/cleanup.h"
#include "decoder/image/contents.h"
#include "decoder/image/find/files.h"
#include "decoder/image/kernel/running_kernel.h"

#define KERNEL_NAME "[kernel.kallsyms]"
#define RUNNING_KALLSYMS "/proc/kallsyms"

/* Where distributions keep a vmlinux: the release goes between the two parts. */
static const char *const vmlinux_paths[][2] = {
	{ "/boot/vmlinux-", "" },
	{ "/usr/lib/debug/boot/vmlinux-", "" },
	{ "/usr/lib/debug/boot/vmlinux-", ".debug" },
	{ "/lib/modules/", "/build/vmlinux" },
	{ "/usr/lib/debug/lib/modules/", "/vmlinux" },
};

struct kernel_loader {
	struct contents *contents;
	const struct image_spec *spec;
	struct search *search;
	const char *reference; /* the symbol that was at pgoff, or NULL if that is not known */
};

static bool open_kcore(struct kernel_loader *loader, const char *path)
{
	struct contents *contents = loader->contents;
	struct error err;

	if (!files_open_elf(loader->search->search_path, path, &contents->kcore, &err) ||
	    !elf_file_holds_code(&contents->kcore, &err)) {
		elf_file_deinit(&contents->kcore);
		search_note_failure(loader->search, path, &err);
		return false;
	}
	search_note(loader->search, path, IMAGE_VERIFIED, "");
	contents_found(contents, loader->search, path);
	contents->memory = &contents->kcore;
	contents->kcore_path = path;
	return true;
}

/* How far the recorded boot lies above the one that wrote `kallsyms`. */
static bool find_slide(const struct kernel_loader *loader, const struct kallsyms *kallsyms,
		       uint64_t *slide, struct error *err)
{
	uint64_t address = loader->spec->pgoff;

	if (loader->reference && !kallsyms_find(kallsyms, loader->reference, &address))
		return error_set(err, ERROR_BAD_INPUT, "has no symbol %s", loader->reference);
	*slide = loader->spec->pgoff - address;
	return true;
}

static struct trust judge_kallsyms(const struct kernel_loader *loader, const char *path,
				   enum image_status status)
{
	const struct kallsyms *kallsyms = &loader->contents->kallsyms;
	const char *build_id = loader->search->build_id;
	struct kernel_landmarks marks = { 0 };

	if (*build_id && strcmp(path, RUNNING_KALLSYMS) == 0) {
		if (!running_kernel_has_id(build_id))
			return (struct trust){ IMAGE_DIFFERENT, MISMATCH_KERNEL };
		status = IMAGE_VERIFIED;
	}
	if (loader->reference) {
		kallsyms_find(kallsyms, loader->reference, &marks.reference);
		kallsyms_find(kallsyms, "_etext", &marks.text_end);
		kallsyms_find(kallsyms, "_edata", &marks.data_end);
	}
	return search_settle(loader->search, path, trust_kernel(loader->spec, marks, status));
}

/* A whole kallsyms has the symbol at which the kernel's text ends. */
static void doubt_what_it_lacks(struct kernel_loader *loader)
{
	struct contents *contents = loader->contents;
	struct offset_range rest = { loader->spec->pgoff, trust_kernel_end(loader->spec) };
	uint64_t unused;

	if (contents->origin.mismatch || kallsyms_find(&contents->kallsyms, "_etext", &unused))
		return;
	vector_for_each(symbol, &contents->listed)
		if (symbol->start < rest.end)
			rest.start = MAX(rest.start, symbol->end);
	if (rest.start >= rest.end)
		return;
	contents->origin.mismatch = MISMATCH_CUT;
	loader->search->failed |= !vector_push(&contents->uncertain, rest);
}

/* Takes the names from `path`, unless there are some already. `status` is how far it is trusted. */
static void open_kallsyms(struct kernel_loader *loader, const char *path, enum image_status status)
{
	struct contents *contents = loader->contents;
	struct kallsyms *kallsyms = &contents->kallsyms;
	struct error err;
	uint64_t slide;

	if (contents->listed.count || loader->search->failed)
		return;
	if (!kallsyms_init(kallsyms, loader->search->search_path, path, &err) ||
	    !find_slide(loader, kallsyms, &slide, &err)) {
		kallsyms_deinit(kallsyms);
		search_note_failure(loader->search, path, &err);
		return;
	}

	struct trust trust = judge_kallsyms(loader, path, status);

	search_note_trust(loader->search, path, trust, "");
	if (trust.status == IMAGE_DIFFERENT) {
		kallsyms_deinit(kallsyms);
		return;
	}
	contents->origin.mismatch = trust.mismatch;
	contents_note_bad_lines(contents, loader->search, path, kallsyms->bad_lines, KALLSYMS_LINE);
	if (!kallsyms_select(kallsyms, slide ? "" : NULL, slide, &contents->listed))
		loader->search->failed = true;
	doubt_what_it_lacks(loader);
	/* Modules do not move with the kernel, so another boot says nothing of them. */
	if (slide)
		kallsyms->runs.count = 0;
	contents->origin.symbol_file = contents->kallsyms_path = path;
	if (!contents->origin.file)
		contents_found(contents, loader->search, path);
}

/* A kcore has no build-id and holds absolute addresses: its kallsyms must be of the same boot. */
static void open_kcore_of_same_boot(struct kernel_loader *loader, const char *folder)
{
	const char *path = search_printf(loader->search, "%s/kallsyms", folder);
	struct kallsyms kallsyms;
	struct error err;
	uint64_t slide;

	if (loader->contents->memory || !loader->reference ||
	    files_lack(loader->search->search_path,
		       search_printf(loader->search, "%s/modules", folder)) ||
	    !kallsyms_init(&kallsyms, loader->search->search_path, path, &err))
		return;
	if (find_slide(loader, &kallsyms, &slide, &err) && !slide &&
	    open_kcore(loader, search_printf(loader->search, "%s/kcore", folder)))
		open_kallsyms(loader, path, IMAGE_VERIFIED);
	kallsyms_deinit(&kallsyms);
}

/* `perf buildid-cache --kcore` makes a folder named by the time for each copy. */
static void open_cached_kcore(struct kernel_loader *loader, const char *cache)
{
	struct search *search = loader->search;
	const char *parent = search_printf(search, "%s/[kernel.kcore]/%s", cache, search->build_id);
	struct dirent **copies;

	if (!*search->build_id)
		return;

	int count = scandir(parent, &copies, NULL, alphasort);

	if (count < 0)
		return;
	while (count--) {
		if (copies[count]->d_name[0] != '.')
			open_kcore_of_same_boot(loader, search_printf(search, "%s/%s", parent,
								      copies[count]->d_name));
		free(copies[count]);
	}
	free(copies);
}

static void add_usual_vmlinux(struct search *search, const char *path)
{
	search_add_rooted(search, path);
	if (*search->build_id)
		search_add_local(search, path);
}

static void list_vmlinux(struct search *search, const char *release)
{
	search_add(search, search->search_path->vmlinux);
	search_add_bundled(search, ROLE_BINARY);
	search_add_offered(search, "vmlinux");
	add_usual_vmlinux(search, "vmlinux");
	add_usual_vmlinux(search, "/boot/vmlinux");
	search_add_cached(search, KERNEL_NAME, "elf");
	for (size_t i = 0; release && i < ARRAY_SIZE(vmlinux_paths); i++)
		add_usual_vmlinux(search, search_printf(search, "%s%s%s", vmlinux_paths[i][0],
							release, vmlinux_paths[i][1]));
}

static void open_vmlinux(struct kernel_loader *loader)
{
	struct contents *contents = loader->contents;
	struct search *search = loader->search;
	uint64_t linked = loader->spec->pgoff;

	list_vmlinux(search, loader->spec->release);

	const char *path = search_open_elf(search, &contents->elf);

	if (!path)
		return;
	contents_use_elf(contents, search, path, path);
	if (loader->reference && !elf_find_symbol(&contents->elf, loader->reference, &linked) &&
	    !elf_find_symbol(&contents->debug, loader->reference, &linked)) {
		/* Both of perf's reference symbols are at the start of .text on x86-64. */
		linked = elf_section_named(&contents->elf, ".text").header.sh_addr;
		contents->caveat = "its vmlinux has no reference symbol, so the start of .text "
				   "stands in for it; pass an unstripped one with --vmlinux";
	}
	contents->placement.bias = loader->spec->pgoff - linked;
	if (contents->memory)
		return;
	contents_found(contents, search, path);
	contents->memory = &contents->elf;
	contents->memory_bias = contents->placement.bias;
	contents->origin.code_may_be_patched = true;
}

static void open_kallsyms_by_build_id(struct kernel_loader *loader)
{
	struct search *search = loader->search;

	search_add_cached(search, KERNEL_NAME, "kallsyms");
	vector_for_each(path, &search->candidates)
		open_kallsyms(loader, *path, IMAGE_VERIFIED);
	search->candidates.count = 0;
	if (loader->spec->evidence.is_running && !search->search_path->bundle)
		open_kallsyms(loader, RUNNING_KALLSYMS, IMAGE_UNVERIFIABLE);
}

static void open_given_files(struct kernel_loader *loader)
{
	struct search *search = loader->search;
	const char *kallsyms = search->search_path->kallsyms, *folder = loader->spec->kcore_dir;
	enum image_status status;
	const char *bundled;

	if (kallsyms)
		open_kallsyms(loader, kallsyms, IMAGE_UNVERIFIABLE);
	if ((bundled = search_bundled(search, ROLE_KALLSYMS, &status)))
		open_kallsyms(loader, bundled, status);
	if (folder) {
		open_kcore(loader, search_printf(search, "%s/kcore", folder));
		open_kallsyms(loader, search_printf(search, "%s/kallsyms", folder), IMAGE_VERIFIED);
	}
	if (!loader->contents->memory && (bundled = search_bundled(search, ROLE_KCORE, &status)))
		open_kcore(loader, bundled);
	vector_for_each(cache, &search->search_path->caches)
		open_cached_kcore(loader, *cache);
}

/* When no file serves, the message on the missing kernel lists them all. */
static void note_if_unused(struct contents *contents, struct search *search, const char *named)
{
	vector_for_each(place, &search->places) {
		AUTO(text_deinit) struct text why = { 0 };

		if (!named || !contents->origin.file || !image_status_is_lack(place->status) ||
		    strcmp(place->path, named) != 0)
			continue;
		image_place_explain(place, &why);
		contents_note_damage(
			contents,
			search_printf(search, "%s: not used: %s", place->path, text_string(&why)),
			"");
	}
}

void load_kernel(struct contents *contents, const struct image_spec *spec, struct search *search)
{
	const char *bracket = strchr(spec->path, ']');
	struct kernel_loader loader = {
		.contents = contents,
		.spec = spec,
		.search = search,
		.reference = spec->pgoff && bracket && bracket[1] ? bracket + 1 : NULL,
	};

	open_given_files(&loader);
	open_vmlinux(&loader);
	if (!elf_section_of_type(&contents->elf, SHT_SYMTAB).handle && !contents->debug.elf)
		open_kallsyms_by_build_id(&loader);
	note_if_unused(contents, search, search->search_path->vmlinux);
	note_if_unused(contents, search, search->search_path->kallsyms);
	/* A vmlinux is then taken not to have moved, though most kernels do. */
	if (!loader.reference && contents->elf.elf && !contents->listed.count)
		contents->origin.mismatch = MISMATCH_HIDDEN;
}

static void take_from_kernel(struct contents *contents, const struct image_spec *spec,
			     const char *name, const struct contents *kernel, struct search *search)
{
	uint64_t bias = spec->pgoff - spec->start;
	bool fits = false;

	if (!kallsyms_select(&kernel->kallsyms, name, bias, &contents->listed))
		search->failed = true;
	/* It may have been loaded again, elsewhere, since. */
	vector_for_each(symbol, &contents->listed)
		fits |= symbol->start - spec->pgoff < spec->size;
	if (!fits)
		contents->listed.count = 0;
	else
		contents->origin.file = contents->origin.symbol_file = kernel->origin.symbol_file;
	if (elf_bytes_at_address(&kernel->kcore, spec->start).size) {
		contents->origin.file = kernel->origin.file;
		contents->memory = &kernel->kcore;
		contents->memory_bias = bias;
	}
	if (contents->origin.file)
		contents->origin.status = kernel->origin.status;
}

void load_module(struct contents *contents, const struct image_spec *spec, const char *name,
		 const struct contents *kernel, struct search *search)
{
	if (kernel)
		take_from_kernel(contents, spec, name, kernel, search);
	if (contents->listed.count)
		return;
	search_add_bundled(search, ROLE_BINARY);
	search_add_offered(search, path_base_name(spec->path));
	search_add_rooted(search, spec->path);
	search_add_cached(search, spec->path, "elf");
	if (*search->build_id && *spec->path == '/')
		search_add_local(search, spec->path);

	/* Its calls are not relocated, so it gives names and no code. */
	const char *path = search_open_elf(search, &contents->elf);

	if (!path)
		return;
	contents_use_elf(contents, search, spec->path, path);
	contents->placement.bias = spec->pgoff;
	if (!contents->origin.file)
		contents_found(contents, search, path);
}
