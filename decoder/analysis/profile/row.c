#include "decoder/analysis/profile/row.h"
#include "decoder/analysis/profile/calls.h"

/* A key's own name comes first. Its aliases are mostly perf's. */
static const char *const key_names[ACCESS_KEY_COUNT][3] = {
	[SORT_COMM] = { "comm" },
	[SORT_PID] = { "pid" },
	[SORT_TID] = { "tid" },
	[SORT_CPU] = { "cpu" },
	[SORT_DSO] = { "dso" },
	[SORT_SYMBOL] = { "symbol", "sym", "function" },
	[SORT_SRCLINE] = { "srcline" },
	[SORT_IP] = { "ip", "iaddr", "symbol_iaddr" },
	[SORT_OP] = { "op" },
	[SORT_LEVEL] = { "level", "mem" },
	[SORT_DATA] = { "data", "symbol_daddr" },
	[SORT_LINE] = { "line", "cacheline", "dcacheline" },
};

const char *sort_key_name(enum sort_key key)
{
	return key_names[key][0];
}

static bool key_has_name(enum sort_key key, const char *name, size_t length)
{
	for (size_t i = 0; i < ARRAY_SIZE(*key_names) && key_names[key][i]; i++)
		if (strncmp(key_names[key][i], name, length) == 0 && !key_names[key][i][length])
			return true;
	return false;
}

/* It takes the keys before `end`. */
static bool add_keys(struct sort_order *order, const char *list, enum sort_key end,
		     struct error *err)
{
	do {
		list += strspn(list, " ");

		size_t length = strcspn(list, ", ");
		enum sort_key key = 0;

		while (key < end && !key_has_name(key, list, length))
			key++;
		if (key == end && end == SORT_KEY_COUNT && length > 3 &&
		    (!strncmp(list, "time", length) || !strncmp(list, "elapsed", length)))
			return error_set(
				err, ERROR_ARGUMENT,
				"keys tell rows apart; to rank them, use --weight time or --weight elapsed");
		if (key == end)
			return error_set(
				err, ERROR_ARGUMENT,
				"unknown key '%.*s'; use %scomm, pid, tid, cpu, dso, symbol or srcline",
				(int)length, list,
				end > SORT_KEY_COUNT ? "op, level, data, line, ip, " : "");
		if (!sort_order_has(order, key))
			order->keys[order->count++] = key;
		list += length;
	} while (*list++);
	return true;
}

bool sort_order_add_list(struct sort_order *order, const char *list, struct error *err)
{
	return add_keys(order, list, SORT_KEY_COUNT, err);
}

bool sort_order_add_access_list(struct sort_order *order, const char *list, struct error *err)
{
	return add_keys(order, list, ACCESS_KEY_COUNT, err);
}

bool sort_order_has(const struct sort_order *order, enum sort_key key)
{
	for (unsigned i = 0; i < order->count; i++)
		if (order->keys[i] == key)
			return true;
	return false;
}

bool sort_order_uses_source(const struct sort_order *order)
{
	return order->inlines || sort_order_has(order, SORT_SRCLINE);
}

/* Each instruction has frames of its own, but they share their strings. */
static uint64_t line_hash(const struct source_frame *line)
{
	return line ? hash_u64((uintptr_t)line->file + line->line) : 0;
}

static bool line_equal(const struct source_frame *a, const struct source_frame *b)
{
	return a && b ? a->file == b->file && a->line == b->line : a == b;
}

uint64_t row_key_hash(struct row_key key)
{
	uint64_t task = (uint64_t)key.tid << 32 ^ (uint64_t)key.pid << 12 ^ (uint64_t)key.cpu;

	return hash_combine(task + (uintptr_t)key.comm + line_hash(key.line),
			    key.function ? (uintptr_t)key.function : (uintptr_t)key.image);
}

bool row_key_equal(struct row_key a, struct row_key b)
{
	return a.function == b.function && a.image == b.image && a.tid == b.tid && a.pid == b.pid &&
	       a.cpu == b.cpu && a.comm == b.comm && line_equal(a.line, b.line);
}

void row_table_deinit(struct row_table *table)
{
	row_map_deinit(&table->rows);
	verdict_map_deinit(&table->verdicts);
}

static struct row_key task_part(const struct sort_order *order, struct row_key key)
{
	struct row_key part = { 0 };

	for (unsigned i = 0; i < order->count; i++) {
		enum sort_key used = order->keys[i];

		part.cpu = used == SORT_CPU ? key.cpu : part.cpu;
		part.pid = used == SORT_PID ? key.pid : part.pid;
		part.tid = used == SORT_TID ? key.tid : part.tid;
		part.comm = used == SORT_COMM ? key.comm : part.comm;
	}
	return part;
}

bool row_key_keep_task(const struct sort_order *order, const struct filter *filter,
		       struct row_key *key)
{
	if (!filter_passes_cpu(filter, key->cpu) ||
	    !filter_passes_task(filter, key->pid, key->tid, key->comm))
		return false;
	*key = task_part(order, *key);
	return true;
}

struct row_key row_key_of_sample(const struct sort_order *order, const struct sample *sample)
{
	const struct task *task = sample->task;

	return task_part(order, (struct row_key){ sample->cpu, task->pid, task->tid, task->comm });
}

bool row_table_passes(struct row_table *table, const struct function *function)
{
	const struct filter *filter = table->filter;

	if (name_set_is_empty(&filter->dsos) && name_set_is_empty(&filter->symbols))
		return true;
	if (!function)
		return false;

	bool *verdict = verdict_map_find(&table->verdicts, (uintptr_t)function);

	if (!verdict && (verdict = verdict_map_insert(&table->verdicts, (uintptr_t)function)))
		*verdict = filter_passes_function(filter, function);
	table->failed |= !verdict;
	return verdict && *verdict;
}

void row_key_set_function(struct row_key *key, const struct sort_order *order,
			  const struct function *function)
{
	if (function && sort_order_has(order, SORT_DSO))
		key->image = function->image;
	if (function && function->kind != FUNCTION_UNKNOWN && sort_order_has(order, SORT_SYMBOL))
		key->function = function;
}

static struct row_counts *counts_of(struct row_table *table, struct row_key key)
{
	struct row_counts *counts = row_map_insert(&table->rows, key);

	table->failed |= !counts;
	return counts ? counts : &table->discarded;
}

struct row_counts *row_table_counts(struct row_table *table, struct row_key key,
				    const struct function *function)
{
	if (!row_table_passes(table, function))
		return &table->discarded;
	row_key_set_function(&key, table->order, function);
	return counts_of(table, key);
}

void row_key_set_line(struct row_key *key, const struct sort_order *order,
		      const struct source_frame *line)
{
	if (line && line->file && line->line && sort_order_has(order, SORT_SRCLINE))
		key->line = line;
}

bool row_table_passes_in(struct row_table *table, const struct function *function,
			 const struct function *real)
{
	/* Both are asked, since the filter notes which of its names are of use. */
	bool passes = row_table_passes(table, function);

	return (real != function && row_table_passes(table, real)) || passes;
}

static bool locate(struct row_table *table, struct row_key *key, const struct function *function,
		   uint64_t offset, bool is_called)
{
	const struct sort_order *order = table->order;
	const struct inlined_call *call = order->inlines && !is_called
						  ? image_inlined_call_at(function->image, offset)
						  : NULL;
	const struct function *innermost = call ? call->function : function;

	row_key_set_function(key, order, innermost);
	if (sort_order_has(order, SORT_SRCLINE))
		row_key_set_line(key, order, image_source_at(function->image, offset).frames);
	return row_table_passes_in(table, innermost, function);
}

bool row_table_locate(struct row_table *table, struct row_key *key, struct place place)
{
	const struct function *function =
		place.image ? image_function_at(place.image, place.offset) : NULL;

	if (function && sort_order_uses_source(table->order))
		return locate(table, key, function, place.offset, false);
	row_key_set_function(key, table->order, function);
	return row_table_passes(table, function);
}

struct row_counts *row_table_counts_at(struct row_table *table, struct row_key key,
				       const struct function *function, uint64_t offset,
				       bool is_called)
{
	if (!row_table_passes(table, function) &&
	    (!table->order->inlines || name_set_is_empty(&table->filter->symbols)))
		return &table->discarded;
	return locate(table, &key, function, offset, is_called) ? counts_of(table, key)
								: &table->discarded;
}

bool profile_rows_add(struct profile_rows *rows, const struct row_table *table)
{
	map_for_each(entry, &table->rows)
		if (!vector_push(rows, (struct profile_row){ entry->key, entry->value }))
			return false;
	return !table->failed;
}

/* What is not known comes first. */
static int compare_strings(const char *a, const char *b)
{
	if (a == b)
		return 0;
	return a && b ? strcmp(a, b) : COMPARE(a != NULL, b != NULL);
}

/* Within a binary, two static functions may have one name. Across binaries, the name is all. */
static int compare_functions(const struct row_key *a, const struct row_key *b)
{
	const struct function *f = a->function, *g = b->function;

	if (f == g || !f || !g)
		return COMPARE(f != NULL, g != NULL);
	if (function_is_inlined(f) || function_is_inlined(g))
		return COMPARE(function_is_inlined(f), function_is_inlined(g))
			       ?: inlined_function_compare(f, g);

	int order = a->image ? COMPARE(f->entry, g->entry) : 0;

	if (!order)
		order = strcmp(function_linkage_name(f), function_linkage_name(g));
	if (!order && f->kind == FUNCTION_UNNAMED)
		order = image_compare(f->image, g->image);
	return order;
}

static int compare_lines(const struct source_frame *a, const struct source_frame *b)
{
	if (!a || !b)
		return COMPARE(a != NULL, b != NULL);

	int order = compare_strings(a->file, b->file);

	return order ? order : COMPARE(a->line, b->line);
}

int row_key_compare(const struct row_key *a, const struct row_key *b,
		    const struct sort_order *order)
{
	int result = 0;

	for (unsigned i = 0; i < order->count && !result; i++) {
		switch (order->keys[i]) {
		case SORT_COMM:
			result = compare_strings(a->comm, b->comm);
			break;
		case SORT_PID:
			result = COMPARE(a->pid, b->pid);
			break;
		case SORT_TID:
			result = COMPARE(a->tid, b->tid);
			break;
		case SORT_CPU:
			result = COMPARE(a->cpu, b->cpu);
			break;
		case SORT_DSO:
			result = image_compare(a->image, b->image);
			break;
		case SORT_SRCLINE:
			result = compare_lines(a->line, b->line);
			break;
		default:
			result = compare_functions(a, b);
		}
	}
	return result;
}

static int by_key(const void *left, const void *right, void *order)
{
	const struct profile_row *a = left, *b = right;

	return row_key_compare(&a->key, &b->key, order);
}

static int largest_first(const void *left, const void *right, void *order)
{
	const struct profile_row *a = left, *b = right;

	if (weight_is_time(((const struct sort_order *)order)->weight)) {
		if (a->counts.inclusive_ticks != b->counts.inclusive_ticks)
			return COMPARE(b->counts.inclusive_ticks, a->counts.inclusive_ticks);
		if (a->counts.ticks != b->counts.ticks)
			return COMPARE(b->counts.ticks, a->counts.ticks);
	}
	if (a->counts.inclusive != b->counts.inclusive)
		return COMPARE(b->counts.inclusive, a->counts.inclusive);
	return a->counts.self != b->counts.self ? COMPARE(b->counts.self, a->counts.self)
						: row_key_compare(&a->key, &b->key, order);
}

void profile_rows_sort(struct profile_rows *rows, const struct sort_order *order)
{
	if (rows->count)
		qsort_r(rows->items, rows->count, sizeof(*rows->items), largest_first,
			(void *)order);
}

void profile_rows_finish(struct profile_rows *rows, const struct sort_order *order)
{
	size_t kept = 0;

	if (!rows->count)
		return;
	qsort_r(rows->items, rows->count, sizeof(*rows->items), by_key, (void *)order);
	for (size_t i = 0; i < rows->count;) {
		struct profile_row sum = rows->items[i];

		while (++i < rows->count &&
		       row_key_compare(&sum.key, &rows->items[i].key, order) == 0)
			row_counts_add(&sum.counts, &rows->items[i].counts);
		sum.counts.calls = calls_in_sum(sum.counts.calls);
		if (sum.counts.self || sum.counts.samples || sum.counts.calls || sum.counts.ticks)
			rows->items[kept++] = sum;
	}
	rows->count = kept;
	profile_rows_sort(rows, order);
}
