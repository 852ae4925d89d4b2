/*
 * The search for one image's files. It is done in two steps: list the candidates, best first, then
 * open the first that will do. Every file tried is remembered, for the message if none does.
 *
 * Running out of memory is remembered in `failed`. One thread at a time.
 */
#pragma once

#include "base/mapped_file.h"
#include "decoder/image/elf/file.h"
#include "decoder/image/find/search_path.h"
#include "decoder/image/find/trust.h"

struct search {
	struct search_path *search_path;
	struct arena *strings;
	const char *build_id;	       /* that a file must have, or "" */
	const char *name;	       /* under which a bundle lists the image's files */
	const struct image_spec *spec; /* NULL in the search for a companion */
	struct paths candidates;
	size_t offered_end; /* the candidates up to here come from the bundle or from --binary */
	VECTOR(struct image_place) places;
	bool failed;
};

void search_deinit(struct search *search);

/* A string that lives as long as `strings`; "" if memory ran out. */
const char *search_printf(struct search *search, const char *format, ...) PRINTF_LIKE(2, 3);

/* Each of these lists candidates. */
void search_add(struct search *search, const char *path);
/* A file of this machine that no option names; so not for a bundle. */
void search_add_local(struct search *search, const char *path);
/* The image's file in the bundle. If there was none to pack, the reason is noted instead. */
void search_add_bundled(struct search *search, enum file_role role);
/* What --binary offers with the build-id, and then with this base name. */
void search_add_offered(struct search *search, const char *name);
/* `path` under each symfs, unless it would lead out of it. */
void search_add_rooted(struct search *search, const char *path);
/* The file `leaf` in the build-id caches, for the object recorded as `name`. */
void search_add_cached(struct search *search, const char *name, const char *leaf);
/* All of those for a recorded path, and the path itself where it can be trusted. */
void search_add_recorded(struct search *search, const char *recorded, const char *leaf);

/* The path of the image's file in the bundle, or NULL. `status` becomes that of a file found. */
const char *search_bundled(struct search *search, enum file_role role, enum image_status *status);

/* What there is to know of a candidate without reading it. */
struct candidate search_examine(const struct search *search, const char *path);
/* `trust`, unless `path` is in the bundle and was judged, with more evidence, when it was packed.
 */
struct trust search_settle(const struct search *search, const char *path, struct trust trust);

/* The path of an entry's file in the bundle. NULL if it has none, or `entry` is NULL. */
const char *search_member_path(struct search *search, const struct manifest_entry *entry);

bool search_may_fetch(const struct search *search);
/* The path of a download from debuginfod, or NULL with errno set. */
const char *search_fetch(struct search *search, enum debuginfod_kind kind);

void search_note(struct search *search, const char *path, enum image_status status,
		 const char *detail);
void search_note_trust(struct search *search, const char *path, struct trust trust,
		       const char *detail);
/* Changes the note on the file just opened. */
void search_judge_last(struct search *search, struct trust trust);
/* Notes a file that failed to open with `err` as missing or unreadable. */
void search_note_failure(struct search *search, const char *path, const struct error *err);
/* Takes back the note that the file just opened would do. */
void search_refuse(struct search *search, const char *path, const char *why);
/* Whether `file` has code and may be the one that ran. Notes the verdict, and closes it if not. */
bool search_accept(struct search *search, const char *path, struct elf_file *file);

/*
 * Uses up the candidates, and returns the path of the one that it opened, or NULL. It prefers a
 * file that is in no doubt, and failing them all asks debuginfod.
 */
const char *search_open_elf(struct search *search, struct elf_file *file);
/* Maps one file of any kind, and notes how that went. */
bool search_open_plain(struct search *search, const char *path, struct mapped_file *file);

/* The status of an image for which nothing was found. */
struct trust search_failure(const struct search *search);
