#include "decoder/format/report/merge/fold.h"

static enum fold_rule rule_for(const struct member_rule *rules, const char *key)
{
	while (rules->key && strcmp(rules->key, key) != 0)
		rules++;
	return rules->rule;
}

void fold_set(struct fold *fold, struct json_object *object, const char *key,
	      struct json_object *value)
{
	if (value && json_object_object_add(object, key, value) == 0)
		return;
	json_object_put(value);
	fold->lacks_memory = true;
}

void fold_set_count(struct fold *fold, struct json_object *object, const char *key, uint64_t count)
{
	if (!json_object_set_uint64(json_member(object, key), count) && json_has(object, key))
		fold_set(fold, object, key, json_object_new_uint64(count));
}

static void copy_member(struct fold *fold, struct json_object *object,
			const struct lh_entry *member)
{
	struct json_object *value = json_member_value(member);

	if (value)
		fold_set(fold, object, json_member_key(member), json_object_get(value));
	else
		fold->lacks_memory |=
			json_object_object_add(object, json_member_key(member), NULL) != 0;
}

void fold_copy_members(struct fold *fold, struct json_object *object,
		       const struct json_object *from)
{
	json_for_each_member(member, from)
		copy_member(fold, object, member);
}

static void fold_member(struct fold *fold, struct json_object *sum, const struct lh_entry *member,
			enum fold_rule rule)
{
	const char *key = json_member_key(member);
	struct json_object *known, *part = json_member_value(member);
	uint64_t count;

	if (!json_object_object_get_ex(sum, key, &known)) {
		if (rule != FOLD_ADD_IF_IN_ALL)
			copy_member(fold, sum, member);
		return;
	}
	if (rule == FOLD_KEEP || (rule == FOLD_ADD_RUNS && fold->of_shards) ||
	    json_kind_of(known) != json_kind_of(part))
		return;
	if (rule == FOLD_LEAST || rule == FOLD_GREATEST) {
		if ((json_compare(part, known) < 0) == (rule == FOLD_LEAST))
			copy_member(fold, sum, member);
	} else if (json_is(known, JSON_COUNT)) {
		fold->has_overflowed |=
			__builtin_add_overflow(json_count(known), json_count(part), &count);
		fold_set_count(fold, sum, key, count);
	} else {
		fold_object(fold, known, part, &(struct member_rule){ NULL, FOLD_ADD });
	}
}

void fold_object(struct fold *fold, struct json_object *sum, struct json_object *part,
		 const struct member_rule *rules)
{
	if (!json_is(sum, JSON_OBJECT) || !json_is(part, JSON_OBJECT))
		return;
	for (const struct member_rule *row = rules; row->key; row++)
		if (row->rule == FOLD_ADD_IF_IN_ALL && !json_has(part, row->key))
			json_object_object_del(sum, row->key);
	json_for_each_member(member, part)
		fold_member(fold, sum, member, rule_for(rules, json_member_key(member)));
}

void fold_list_add(struct fold *fold, struct fold_list *list, struct json_object *value,
		   uint64_t rank)
{
	struct fold_entry entry = { value, rank, list->count };

	if (json_is(value, JSON_OBJECT) && !vector_push(list, entry))
		fold->lacks_memory = true;
}

struct stable_order {
	entry_order *order;
	void *context;
};

static int compare_stably(const void *left, const void *right, void *context)
{
	const struct stable_order *stable = context;
	const struct fold_entry *a = left, *b = right;
	int order = stable->order ? stable->order(a, b, stable->context) : 0;

	return order ?: COMPARE(a->order, b->order);
}

void fold_list_sort(struct fold_list *list, entry_order *order, const void *context)
{
	if (list->count)
		qsort_r(list->items, list->count, sizeof(*list->items), compare_stably,
			&(struct stable_order){ order, (void *)context });
}

void fold_list_unite(struct fold *fold, struct fold_list *list, entry_order *identity,
		     const void *context, const struct member_rule *rules)
{
	size_t kept = 0;

	fold_list_sort(list, identity, context);
	vector_for_each(entry, list)
		if (kept && identity(&list->items[kept - 1], entry, (void *)context) == 0)
			fold_object(fold, list->items[kept - 1].value, entry->value, rules);
		else
			list->items[kept++] = *entry;
	list->count = kept;
}

void fold_list_finish(struct fold *fold, struct fold_list *list, struct json_object *object,
		      const char *key)
{
	if (json_is(json_member(object, key), JSON_ARRAY)) {
		struct json_object *array = json_object_new_array();

		vector_for_each(entry, list)
			if (array && json_object_array_add(array, entry->value) == 0)
				json_object_get(entry->value);
			else
				fold->lacks_memory = true;
		fold_set(fold, object, key, array);
	}
	vector_deinit(list);
}

int fold_compare_at(const struct fold_entry *a, const struct fold_entry *b, const char *key)
{
	return json_compare(json_member(a->value, key), json_member(b->value, key));
}
