/*
 * A bundle is an archive with a recording and the files that it needs: see ptdecode-pack(1). This
 * is the part that concerns the recording. decoder/image/find/manifest.h has the rest.
 */
#pragma once

#include "base/container.h"

#define BUNDLE_MANIFEST "MANIFEST"
/* A file, or a folder for the directory form. */
#define BUNDLE_RECORDING "perf.data"
/* The folder of the other files. */
#define BUNDLE_FILES "files"
/* The manifest's first line is this word and the version. */
#define BUNDLE_MAGIC "ptdecode-bundle"

enum { BUNDLE_VERSION = 1 };

struct perf_file;

/* Whether a bundle was extracted into this folder, and no recording was made there since. */
bool perf_bundle_is_in(const char *folder);

/* The rest is for perfdata/ itself. */

/* Whether this is the index of a bundle, of any version. */
bool perf_bundle_has_manifest(const struct container_index *index);
/* Checks the file's archive, and makes it the file's bundle. */
bool perf_bundle_accept(struct perf_file *file, struct error *err);
/* The same for a folder that holds one. */
bool perf_bundle_open_folder(struct perf_file *file, const char *folder, struct error *err);
