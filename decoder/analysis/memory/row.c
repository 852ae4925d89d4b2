#include "decoder/analysis/memory/row.h"

/* A key's own name comes before its aliases, which are mostly perf's. */
static const struct {
	const char *name;
	unsigned key;
} names[] = {
	{ "op", SORT_OP },	    { "level", SORT_LEVEL },	   { "mem", SORT_LEVEL },
	{ "data", SORT_DATA },	    { "symbol_daddr", SORT_DATA }, { "line", SORT_LINE },
	{ "cacheline", SORT_LINE }, { "dcacheline", SORT_LINE },   { "symbol", SORT_SYMBOL },
	{ "sym", SORT_SYMBOL },	    { "function", SORT_SYMBOL },   { "dso", SORT_DSO },
	{ "comm", SORT_COMM },	    { "pid", SORT_PID },	   { "tid", SORT_TID },
	{ "cpu", SORT_CPU },
};

const char *memory_key_name(unsigned key)
{
	size_t i = 0;

	while (names[i].key != key)
		i++;
	return names[i].name;
}

bool access_order_has(const struct access_order *order, unsigned key)
{
	for (unsigned i = 0; i < order->count; i++)
		if (order->keys[i] == key)
			return true;
	return false;
}

static bool add_key(struct access_order *order, const char *name, size_t length, struct error *err)
{
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		unsigned key = names[i].key;

		if (strncmp(names[i].name, name, length) != 0 || names[i].name[length])
			continue;
		if (!access_order_has(order, key))
			order->keys[order->count++] = key;
		return key >= SORT_KEY_COUNT ||
		       sort_order_add_list(&order->of_code, sort_key_name(key), err);
	}
	return error_set(
		err, ERROR_ARGUMENT,
		"unknown key '%.*s'; use op, level, data, line, symbol, dso, comm, pid, tid or cpu",
		(int)length, name);
}

bool access_order_add_list(struct access_order *order, const char *list, struct error *err)
{
	size_t length;

	do {
		length = strcspn(list, ",");
		if (!add_key(order, list, length, err))
			return false;
		list += length;
	} while (*list++);
	return true;
}

struct memory_key memory_key_of(const struct access_order *order, const struct machine *machine,
				const struct access *access)
{
	const struct sample_memory *memory = access->memory;
	struct memory_key key = { row_key_of_sample(&order->of_code, access->sample) };

	row_key_set_function(&key.code, &order->of_code, access->function);
	if (access_order_has(order, SORT_OP))
		key.op = access->op;
	if (access_order_has(order, SORT_LEVEL) && memory->has_data_source) {
		key.has_outcome = true;
		key.outcome = access->outcome;
	}
	if (access_order_has(order, SORT_DATA)) {
		key.data = access_data_place(machine, access);
		/* A variable can lie across mappings. */
		if (key.data.variable)
			key.data.region = NULL;
	}
	if (access_order_has(order, SORT_LINE) && memory->has_address) {
		key.has_line = true;
		key.line = cache_line_of(memory->address);
		key.line_process = access->process;
	}
	return key;
}

static uint64_t outcome_number(const struct memory_key *key)
{
	const struct data_outcome *outcome = &key->outcome;

	return outcome->level * 16U + outcome->same_node * 8U + outcome->remote * 4U +
	       outcome->missed * 2U + outcome->modified;
}

uint64_t memory_key_hash(struct memory_key key)
{
	uint64_t data =
		key.data.region ? hash_string(key.data.region) : (uintptr_t)key.data.variable;

	return hash_combine(row_key_hash(key.code) + (uintptr_t)key.op + outcome_number(&key),
			    hash_combine(data + (uint32_t)key.line_process, key.line));
}

static bool regions_equal(const char *a, const char *b)
{
	return a == b || (a && b && strcmp(a, b) == 0);
}

bool memory_key_equal(struct memory_key a, struct memory_key b)
{
	return row_key_equal(a.code, b.code) && a.op == b.op &&
	       outcome_number(&a) == outcome_number(&b) && a.has_line == b.has_line &&
	       a.line == b.line && a.line_process == b.line_process &&
	       a.data.variable == b.data.variable && regions_equal(a.data.region, b.data.region);
}
