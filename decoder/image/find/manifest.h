/*
 * A bundle's manifest: for each file that a recording needs, the member that holds it or why none
 * does. This is a stored format, which ptdecode-pack(1) describes.
 */
#pragma once

#include "base/container.h"
#include "decoder/image/image.h"

enum file_role {
	ROLE_BINARY, /* also a vdso, vmlinux, module, jitdump or perf map */
	ROLE_DEBUG,
	ROLE_DWZ,
	ROLE_DWO,
	ROLE_KALLSYMS,
	ROLE_KCORE,
	ROLE_COUNT,
};

/* No string is NULL. The first three members and `variant` are the key. */
struct manifest_entry {
	enum file_role role;
	const char *id;	  /* the recorded build-id; the file's own id for dwz and dwo */
	const char *name; /* as recorded; "" for dwz and dwo */
	enum image_status status;
	const char *member; /* "" if the status is a lack */
	const char *origin; /* where it was found, or the file that was refused */
	const char *detail; /* as in struct image_place, or the name of its mismatch */
	uint32_t variant;   /* as in struct evidence */
	bool is_judged;	    /* by all the evidence; if not, it stands for every variant */
};

/* A zeroed one is empty. */
struct manifest {
	VECTOR(struct manifest_entry) entries; /* sorted by key */
	struct arena strings;
};

/* Reads what follows the first line. Needs manifest_deinit() even if it fails. */
bool manifest_init(struct manifest *manifest, struct bytes text,
		   const struct container_index *members, struct error *err);
void manifest_deinit(struct manifest *manifest);

/* NULL if there is none. */
const struct manifest_entry *manifest_find(const struct manifest *manifest, enum file_role role,
					   const char *id, const char *name);
/* The same for one of the files or processes that share the name. */
const struct manifest_entry *manifest_find_variant(const struct manifest *manifest,
						   enum file_role role, const char *id,
						   const char *name, uint32_t variant);

int manifest_compare_keys(const struct manifest_entry *a, const struct manifest_entry *b);
void manifest_add_line(struct text *out, const struct manifest_entry *entry);
