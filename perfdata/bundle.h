/*
 * A bundle is a tar.zst with a recording and the files that it needs: see ptdecode-pack(1). This is
 * the part that concerns the recording. decoder/image/manifest.h has the rest.
 */
#pragma once

#include "base/archive.h"

#define BUNDLE_MANIFEST "MANIFEST"
/* A file, or a folder for the directory form. */
#define BUNDLE_RECORDING "perf.data"
/* The manifest's first line is this word and the version. */
#define BUNDLE_MAGIC "ptdecode-bundle"

enum { BUNDLE_VERSION = 1 };

struct perf_file;

/*
 * For perfdata/ itself. Makes the tar archive in `fd`, which it takes over, the file's bundle, and
 * the recording in that its first part. `folder` becomes the place of any other parts.
 */
bool perf_bundle_load(struct perf_file *file, int fd, const char **folder, struct error *err);
