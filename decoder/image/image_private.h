/* The inside of an image, for the files that implement this folder's public headers. */
#pragma once

#include <stdatomic.h>

#include "base/map.h"
#include "decoder/image/contents.h"
#include "decoder/image/symbols/perf_table.h"

/* The parts of an image that are built on first use. */
enum image_part {
	PART_CONTENTS,
	PART_FUNCTIONS,
	PART_NAMES,
	PART_VARIABLES,
	PART_PERF_SYMBOLS,
	PART_SYMBOL_ORDER,
	PART_LABELS,
	PART_EXCEPTIONS,
	PART_COUNT
};

DEFINE_STRING_MAP(symbol_names, const struct symbol *);

struct image {
	struct image_spec spec;
	const char *name, *short_name;
	uint32_t number;
	/* The store's: how many recordings use it, and the count of closed ones when the last did.
	 */
	uint32_t users, last_used;
	struct function everything; /* the one function that there is if memory runs out */

	/* Guards the arena, the libelf handles, and each part until it is ready. */
	pthread_mutex_t lock;
	atomic_bool is_ready[PART_COUNT];
	bool is_suspect[PART_COUNT]; /* it was built during a shortage */
	struct arena strings;
	struct search search;
	struct contents contents;
	struct elf_file embedded; /* MiniDebugInfo */
	struct symbols symbols;
	uint32_t *symbol_order;	   /* of image_symbols() */
	struct symbol_names names; /* of functions */
	struct function_table functions, variables;
	struct perf_table perf_symbols;
	struct exception_tables exceptions;

	/* Guards the labels once they are ready. It is taken before `lock`. */
	pthread_mutex_t label_lock;
	struct label_table *labels;

	/* Guards all use of libdw. It is taken before `lock`. */
	pthread_mutex_t dwarf_lock;
	struct debug_info *debug_info;
};

/* Copies `spec`. NULL if memory ran out. */
struct image *image_create(const struct image_spec *spec, struct search_path *search_path,
			   uint32_t number);
void image_destroy(struct image *image);
/* Its share of image_store_recover(). */
void image_recover(struct image *image);

static inline struct shortage *image_shortage(const struct image *image)
{
	return image->search.search_path->shortage;
}

void image_build_part(struct image *image, enum image_part part, bool (*build)(struct image *));

/*
 * Runs `build`, which is false if memory ran out, under the lock and after loading, unless the part
 * is ready.
 */
static inline void image_need(struct image *image, enum image_part part,
			      bool (*build)(struct image *))
{
	if (unlikely(!atomic_load_explicit(&image->is_ready[part], memory_order_acquire)))
		image_build_part(image, part, build);
}

const struct contents *image_contents(struct image *image);

/* They are read by the first lookup of a function. */
static inline const struct symbols *image_symbols(const struct image *image)
{
	return image->contents.listed.count ? &image->contents.listed : &image->symbols;
}

void label_table_destroy(struct label_table *table);
void debug_info_destroy(struct debug_info *info);
