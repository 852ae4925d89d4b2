/*
 * A growable array of any type. A zeroed vector is empty and ready for use.
 *
 *	VECTOR(struct mapping) maps = { 0 };
 *
 *	if (!vector_push(&maps, mapping))
 *		return error_no_memory(err);
 *	vector_for_each(each, &maps)
 *		total += each->size;
 *	vector_deinit(&maps);
 *
 * Growth moves the items. The macros evaluate their vector argument more than once.
 */
#pragma once

#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"

/* The members of a vector, for one that needs a name: `struct names { VECTOR_OF(char *); };` */
#define VECTOR_OF(type) \
	type *items;    \
	size_t count, capacity

#define VECTOR(type)             \
	struct {                 \
		VECTOR_OF(type); \
	}

/* Makes room for `extra` more items. False if memory ran out; the vector is then unchanged. */
#define vector_reserve(v, extra)                                                             \
	(likely((v)->capacity - (v)->count >= (size_t)(extra)) ||                            \
	 ((v)->items = vector_grown((v)->items, &(v)->capacity, (v)->count, (size_t)(extra), \
				    sizeof(*(v)->items)),                                    \
	  (v)->capacity - (v)->count >= (size_t)(extra)))

/* Appends a value. False if memory ran out. */
#define vector_push(v, ...) \
	(vector_reserve(v, 1) && ((v)->items[(v)->count++] = (__VA_ARGS__), true))

/* Appends a zeroed item and returns it, or NULL if memory ran out. */
#define vector_append(v)                                                                      \
	((__typeof__((v)->items))(vector_reserve(v, 1) ? memset(&(v)->items[(v)->count++], 0, \
								sizeof(*(v)->items))          \
						       : NULL))

/* Lengthens the vector with zeroed items until it has at least `wanted`. */
#define vector_extend_to(v, wanted)                                                           \
	((v)->count >= (size_t)(wanted) ||                                                    \
	 (vector_reserve(v, (wanted) - (v)->count) &&                                         \
	  (memset((v)->items + (v)->count, 0, ((wanted) - (v)->count) * sizeof(*(v)->items)), \
	   (v)->count = (wanted), true)))

/* The bytes of its storage. */
#define vector_bytes(v) ((v)->capacity * sizeof(*(v)->items))

/* The last item of a vector that is not empty. */
#define vector_last(v) (&(v)->items[(v)->count - 1])

#define vector_for_each(item, v)                                                                 \
	for (__typeof__(*(v)->items) *item = (v)->items; item && item < (v)->items + (v)->count; \
	     item++)

#define vector_sort(v, compare) \
	((v)->count > 1 ? qsort((v)->items, (v)->count, sizeof(*(v)->items), compare) : (void)0)

/* The same in linear time and with no memory for items that are in order, as they often are. */
#define vector_sort_unless_sorted(v, compare)                                   \
	(items_are_sorted((v)->items, (v)->count, sizeof(*(v)->items), compare) \
		 ? (void)0                                                      \
		 : vector_sort(v, compare))

/* Frees the items' storage and leaves an empty vector. */
#define vector_deinit(v) \
	(free((v)->items), (v)->items = NULL, (void)((v)->count = (v)->capacity = 0))

/*
 * Binary search: the index of the first of `count` items for which `is_before`, an expression in
 * the variable `index`, is false. It must be true for a prefix of the items.
 */
#define PARTITION_POINT(index, count, is_before)                  \
	({                                                        \
		size_t low_ = 0, high_ = (count);                 \
		while (low_ < high_) {                            \
			size_t index = low_ + (high_ - low_) / 2; \
			if (is_before)                            \
				low_ = index + 1;                 \
			else                                      \
				high_ = index;                    \
		}                                                 \
		low_;                                             \
	})

/* For the macros above: the grown storage, or `items` and the same capacity on failure. */
void *vector_grown(void *items, size_t *capacity, size_t count, size_t extra, size_t item_size);
bool items_are_sorted(const void *items, size_t count, size_t item_size,
		      int (*compare)(const void *, const void *));
