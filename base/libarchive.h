/*
 * libarchive, loaded when it is first needed. It brings libxml2, ICU and libstdc++ along, and
 * linking with those would add half to the time of every small run.
 */
#pragma once

#include <archive.h>
#include <archive_entry.h>

#include "base/error.h"

/* clang-format off */
#define LIBARCHIVE_FUNCTIONS(F) \
	F(error_string) F(filter_bytes) F(filter_count) F(filter_name) F(format) \
	F(entry_new) F(entry_free) F(entry_filetype) F(entry_hardlink) F(entry_pathname) \
	F(entry_is_encrypted) F(entry_size) F(entry_set_mode) F(entry_set_mtime) \
	F(entry_set_pathname) F(entry_set_size) F(entry_sparse_count) \
	F(read_new) F(read_free) F(read_open_memory) F(read_next_header) \
	F(read_data_block) F(read_support_filter_bzip2) F(read_support_filter_lz4) \
	F(read_support_filter_xz) F(read_support_format_raw) F(read_support_format_tar) \
	F(read_support_format_zip) \
	F(write_new) F(write_free) F(write_open) F(write_header) F(write_data) F(write_close) \
	F(write_set_bytes_per_block) F(write_set_format_pax_restricted)
/* clang-format on */

/* Its functions, without "archive_" before their names. Any thread may have one of its own. */
struct libarchive {
#define MEMBER(name) __typeof__(archive_##name) *name; /* NOLINT(bugprone-macro-parentheses) */
	LIBARCHIVE_FUNCTIONS(MEMBER)
#undef MEMBER
};

bool libarchive_load(struct libarchive *library, struct error *err);
