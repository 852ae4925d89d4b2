/* The files that a store's images rest on, for packing. One thread at a time. */
#pragma once

#include "decoder/image/find/manifest.h"
#include "decoder/image/store.h"

struct inventory_item {
	struct manifest_entry entry; /* its member is left to the caller */
	struct image *image;
	struct bytes bytes; /* none for a lack */
};

/* A zeroed one is empty. It must end before its store. */
struct inventory {
	VECTOR(struct inventory_item) items;
	struct arena arena;
};

/* Loads all the images and their debug information. The items are sorted, one for each key. */
bool inventory_take(struct inventory *inventory, struct image_store *store, struct error *err);
void inventory_deinit(struct inventory *inventory);

/* A copy of a file that lives as long as the inventory. `path` may lie in the store's bundle. */
bool inventory_read(struct inventory *inventory, struct image_store *store, const char *path,
		    struct bytes *bytes, struct error *err);
