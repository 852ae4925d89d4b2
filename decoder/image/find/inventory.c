#include "decoder/image/find/inventory.h"

#include "base/cleanup.h"
#include "decoder/image/dwarf/debug_info.h"
#include "decoder/image/find/files.h"

struct taker {
	struct inventory *inventory;
	struct image_store *store;
	struct image *image;
	struct error *err;
	bool has_dwarf_files;
};

bool inventory_read(struct inventory *inventory, struct image_store *store, const char *path,
		    struct bytes *bytes, struct error *err)
{
	AUTO(text_deinit) struct text text = { 0 };

	errno = 0; /* an earlier failure is no shortage now */
	if (!files_read(image_store_search_path(store), path, &text, err))
		return error_wrap(err, "%s", path);
	*bytes = (struct bytes){ arena_copy(&inventory->arena, text_string(&text), text.length + 1),
				 text.length };
	return bytes->data || error_no_memory(err);
}

static bool add_item(struct taker *taker, struct manifest_entry entry, struct bytes bytes)
{
	entry.member = "";
	entry.detail = entry.detail ? entry.detail : "";
	return vector_push(&taker->inventory->items,
			   (struct inventory_item){ entry, taker->image, bytes }) ||
	       error_no_memory(taker->err);
}

/* `bytes` are those in use, or none if the file has to be read again. */
static bool add_file(struct taker *taker, struct manifest_entry entry, struct bytes bytes)
{
	const struct container *bundle = image_store_search_path(taker->store)->archive;
	const char *member = container_member_name(bundle, entry.origin);

	/* libelf writes to the members that it has opened. */
	if (member)
		bytes = container_index_find(&bundle->index, member)->bytes;
	else if (!bytes.data &&
		 !inventory_read(taker->inventory, taker->store, entry.origin, &bytes, taker->err))
		return false;
	return add_item(taker, entry, bytes);
}

/* Adds nothing if `path` is NULL. */
static bool add_own(struct taker *taker, enum file_role role, const char *path, struct bytes bytes)
{
	const struct search *search = &taker->image->search;
	struct manifest_entry entry = { role,		search->build_id,
					search->name,	IMAGE_UNVERIFIABLE,
					.origin = path, .variant = search->spec->evidence.variant };

	vector_for_each(place, &search->places) {
		if (place->path == path) {
			entry.status = place->status;
			entry.detail = mismatch_name(place->mismatch);
		}
	}
	if (role == ROLE_DEBUG)
		entry.status = IMAGE_VERIFIED;
	return !path || add_file(taker, entry, bytes);
}

static bool add_lack(struct taker *taker)
{
	const struct search *search = &taker->image->search;
	struct manifest_entry entry = { ROLE_BINARY,  search->build_id,
					search->name, image_status(taker->image),
					.origin = "", .variant = search->spec->evidence.variant };

	vector_for_each(place, &search->places) {
		if (place->status == entry.status && place->status != IMAGE_MISSING) {
			entry.origin = place->path;
			entry.detail =
				place->mismatch ? mismatch_name(place->mismatch) : place->detail;
			break;
		}
	}
	return add_item(taker, entry, (struct bytes){ 0 });
}

/* A file that DWARF refers to as `link`, and that was found at `path` unless that is NULL. */
static bool add_linked(struct taker *taker, enum file_role role, const char *id, const char *link,
		       const char *path, struct bytes bytes)
{
	struct manifest_entry entry = { role, id, "", path ? IMAGE_VERIFIED : IMAGE_MISSING,
					.origin = path ? path : link };

	return (path ? add_file : add_item)(taker, entry, bytes);
}

static void add_dwarf_files(struct image *image, void *context)
{
	struct taker *taker = context;
	struct debug_info *info = image->debug_info;
	Dwarf *dwarf = debug_info_dwarf(image);
	bool ok = !info->supplement_link ||
		  add_linked(taker, ROLE_DWZ, info->supplement_id.digits, info->supplement_link,
			     info->supplement_path, info->supplement_file.bytes);
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	while (ok && debug_info_next_unit(dwarf, &unit, NULL, &die)) {
		const struct split_unit *split = debug_info_split_unit(image, &die);
		bool is_found = split && split->status >= SPLIT_PACKAGED;

		ok = !split || add_linked(taker, ROLE_DWO, split->id, split->name,
					  is_found ? split->path : NULL,
					  is_found ? split->file->elf.bytes : (struct bytes){ 0 });
	}
	taker->has_dwarf_files = ok;
}

static bool add_image(struct taker *taker)
{
	const struct contents *contents = image_contents(taker->image);
	enum image_kind kind = image_kind(taker->image);
	bool is_plain = kind == IMAGE_JITDUMP || kind == IMAGE_ANONYMOUS;

	if (kind == IMAGE_BYTES)
		return true;
	if (image_status_is_lack(contents->origin.status))
		return add_lack(taker);
	if (is_plain)
		return add_own(taker, ROLE_BINARY, contents->origin.file, contents->plain.bytes);
	return add_own(taker, ROLE_BINARY, contents->elf_path, contents->elf.bytes) &&
	       add_own(taker, ROLE_DEBUG, contents->debug_path, contents->debug.bytes) &&
	       add_own(taker, ROLE_KALLSYMS, contents->kallsyms_path, (struct bytes){ 0 }) &&
	       add_own(taker, ROLE_KCORE, contents->kcore_path, contents->kcore.bytes) &&
	       debug_info_use(taker->image, add_dwarf_files, taker) && taker->has_dwarf_files;
}

/* Of items with one key, what was found comes first. */
static int compare_items(const void *left, const void *right)
{
	const struct inventory_item *a = left, *b = right;
	int order = manifest_compare_keys(&a->entry, &b->entry);

	if (!order)
		order = COMPARE(a->entry.status, b->entry.status);
	return order ? order : strcmp(a->entry.origin, b->entry.origin);
}

bool inventory_take(struct inventory *inventory, struct image_store *store, struct error *err)
{
	size_t count, kept = 0;
	AUTO_FREE struct image **images = image_store_list(store, &count);

	if (!images)
		return error_no_memory(err);
	for (size_t i = 0; i < count; i++) {
		bool is_added = add_image(&(struct taker){ inventory, store, images[i], err });

		if (!image_store_check(store, err) || !is_added)
			return false;
	}
	vector_sort(&inventory->items, compare_items);
	vector_for_each(item, &inventory->items)
		if (!kept ||
		    manifest_compare_keys(&inventory->items.items[kept - 1].entry, &item->entry))
			inventory->items.items[kept++] = *item;
	inventory->items.count = kept;
	return true;
}

void inventory_deinit(struct inventory *inventory)
{
	vector_deinit(&inventory->items);
	arena_deinit(&inventory->arena);
}
