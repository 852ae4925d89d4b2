#include "decoder/analysis/memory/row.h"

void memory_key_set_access(struct memory_key *key, const struct sort_order *order,
			   const struct machine *machine, const struct access *access)
{
	const struct sample_memory *memory = access->memory;

	if (sort_order_has(order, SORT_IP))
		key->ip = access->sample->ip;
	if (sort_order_has(order, SORT_OP))
		key->op = access->op;
	if (sort_order_has(order, SORT_LEVEL) && memory->has_data_source) {
		key->has_outcome = true;
		key->outcome = access->outcome;
	}
	if (sort_order_has(order, SORT_DATA)) {
		key->data = access_data_place(machine, access);
		/* A variable can lie across mappings. */
		if (key->data.variable)
			key->data.region = NULL;
	}
	if (sort_order_has(order, SORT_LINE) && memory->has_address) {
		key->has_line = true;
		key->line = cache_line_of(memory->address);
		key->line_process = access->process;
	}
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
			    hash_combine(data + (uint32_t)key.line_process, key.line) +
				    instruction_hash(key.ip));
}

static bool regions_equal(const char *a, const char *b)
{
	return a == b || (a && b && strcmp(a, b) == 0);
}

bool memory_key_equal(struct memory_key a, struct memory_key b)
{
	return row_key_equal(a.code, b.code) && instruction_equal(a.ip, b.ip) && a.op == b.op &&
	       outcome_number(&a) == outcome_number(&b) && a.has_line == b.has_line &&
	       a.line == b.line && a.line_process == b.line_process &&
	       a.data.variable == b.data.variable && regions_equal(a.data.region, b.data.region);
}
