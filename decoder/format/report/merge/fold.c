#include "decoder/format/report/merge/fold.h"

static enum fold_rule rule_for(const struct member_rule *rules, const char *key)
{
	while (rules->key && strcmp(rules->key, key) != 0)
		rules++;
	return rules->rule;
}

static void replace(struct json_value *value, struct json_value with)
{
	with.key = value->key;
	with.next = value->next;
	*value = with;
}

static void join(struct json_value *sum, struct json_value *part)
{
	struct json_value **end = &part->first;

	while (*end)
		end = &(*end)->next;
	*end = sum->first;
	sum->first = part->first;
}

static void fold_member(struct fold *fold, struct json_value *sum, struct json_value *part,
			enum fold_rule rule)
{
	if (sum->kind != part->kind || rule == FOLD_KEEP ||
	    (rule == FOLD_ADD_RUNS && fold->of_shards))
		return;
	if (rule == FOLD_LEAST || rule == FOLD_GREATEST) {
		if ((json_compare(part, sum) < 0) == (rule == FOLD_LEAST))
			replace(sum, *part);
	} else if (sum->kind == JSON_COUNT) {
		fold->has_overflowed |=
			__builtin_add_overflow(sum->count, part->count, &sum->count);
	} else if (sum->kind == JSON_OBJECT) {
		fold_object(fold, sum, part, &(struct member_rule){ NULL, FOLD_ADD });
	} else if (sum->kind == JSON_ARRAY && rule == FOLD_JOIN) {
		join(sum, part);
	}
}

static void append_member(struct json_value *object, struct json_value *member)
{
	struct json_value **end = &object->first;

	for (size_t count = 1; *end; end = &(*end)->next)
		if (count++ == JSON_MOST_MEMBERS)
			return;
	member->next = NULL;
	*end = member;
}

void fold_object(struct fold *fold, struct json_value *sum, struct json_value *part,
		 const struct member_rule *rules)
{
	if (!json_is(sum, JSON_OBJECT) || !json_is(part, JSON_OBJECT))
		return;
	for (const struct member_rule *row = rules; row->key; row++)
		if (row->rule == FOLD_ADD_IF_IN_ALL && !json_member(part, row->key))
			json_remove_member(sum, row->key);
	for (struct json_value *member = part->first, *next; member; member = next) {
		struct json_value *known = json_member(sum, member->key);
		enum fold_rule rule = rule_for(rules, member->key);

		next = member->next;
		if (known)
			fold_member(fold, known, member, rule);
		else if (rule != FOLD_ADD_IF_IN_ALL)
			append_member(sum, member);
	}
}

void fold_list_add(struct fold *fold, struct fold_list *list, struct json_value *value, size_t rank)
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

void fold_list_finish(struct fold_list *list, struct json_value *object, const char *key)
{
	struct json_value *array = json_member(object, key);

	if (json_is(array, JSON_ARRAY)) {
		struct json_value **end = &array->first;

		vector_for_each(entry, list) {
			*end = entry->value;
			end = &entry->value->next;
		}
		*end = NULL;
	}
	vector_deinit(list);
}

int fold_compare_at(const struct fold_entry *a, const struct fold_entry *b, const char *key)
{
	return json_compare(json_member(a->value, key), json_member(b->value, key));
}

void fold_set_count(struct json_value *object, const char *key, uint64_t count)
{
	struct json_value *member = json_member(object, key);

	if (member)
		replace(member, (struct json_value){ JSON_COUNT, .count = count });
}
