/* Adds one JSON object to another, each member by a rule. It takes apart what it is given. */
#pragma once

#include "base/vector.h"
#include "decoder/format/report/saved/value.h"

enum fold_rule {
	FOLD_KEEP,	    /* the first one's */
	FOLD_ADD,	    /* a count, or the counts in an object */
	FOLD_ADD_RUNS,	    /* the same, but it is of the whole file, so each shard repeats it */
	FOLD_ADD_IF_IN_ALL, /* a count that is dropped unless all have it */
	FOLD_LEAST,
	FOLD_GREATEST,
};

/* A list of these ends with one that has no key, which is for all other members. */
struct member_rule {
	const char *key;
	enum fold_rule rule;
};

struct fold {
	bool of_shards;
	bool has_overflowed, lacks_memory;
};

void fold_object(struct fold *fold, struct json_object *sum, struct json_object *part,
		 const struct member_rule *rules);

struct fold_entry {
	struct json_object *value;
	uint64_t rank;	  /* for the caller to tell apart values that read the same */
	size_t order;	  /* of its addition */
	const void *keys; /* what the caller has looked up in it, to sort by */
};

/* Borrowed items on their way from several arrays into one. A zeroed list is empty. */
struct fold_list {
	VECTOR_OF(struct fold_entry);
};

/* As for qsort_r(), of two struct fold_entry. */
typedef int entry_order(const void *left, const void *right, void *context);

void fold_list_add(struct fold *fold, struct fold_list *list, struct json_object *value,
		   uint64_t rank);
/* Sorts by `order`, and where that ties by the order of addition. NULL always ties. */
void fold_list_sort(struct fold_list *list, entry_order *order, const void *context);
/* Folds the entries that tie in `identity` into the first of them. */
void fold_list_unite(struct fold *fold, struct fold_list *list, entry_order *identity,
		     const void *context, const struct member_rule *rules);
/* Makes the entries the items of the array at `key`, if there is one, and ends the list. */
void fold_list_finish(struct fold *fold, struct fold_list *list, struct json_object *object,
		      const char *key);

/* Compares one member of two entries. */
int fold_compare_at(const struct fold_entry *a, const struct fold_entry *b, const char *key);
/* Sets a member, and takes over the reference to `value`, which is NULL if it could not be made. */
void fold_set(struct fold *fold, struct json_object *object, const char *key,
	      struct json_object *value);
/* Replaces a member's value with a count, if the member is there. */
void fold_set_count(struct fold *fold, struct json_object *object, const char *key, uint64_t count);
/* Adds the members of `from` to `object`. Those that it has already keep their places. */
void fold_copy_members(struct fold *fold, struct json_object *object,
		       const struct json_object *from);
