/*
 * Pairs the recordings and saved reports of two folders by their paths within those. Names that
 * differ only in their endings, as "parse.json.zst" and "parse.data" do, are a pair too, unless
 * either has another such partner.
 */
#pragma once

#include "decoder/analysis/diff/costs.h"
#include "decoder/query/recording_list.h"

struct file_pair {
	const char *name;	       /* within the folder, the new one if it has it */
	const char *paths[SIDE_COUNT]; /* one is NULL if the other has no partner */
};

struct folder_pairs {
	VECTOR_OF(struct file_pair); /* by name */
	struct recording_list files[SIDE_COUNT];
};

/*
 * There are no pairs unless both paths are folders of files, rather than one recording each. False
 * if memory ran out. Call folder_pairs_deinit() even then.
 */
bool folder_pairs_init(struct folder_pairs *pairs, const char *const paths[SIDE_COUNT]);
void folder_pairs_deinit(struct folder_pairs *pairs);
