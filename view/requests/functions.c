/*
 * api/functions: the rows of `report --children`, or with `flat` those of `report`. `symbols`
 * keeps to those that a typed name selects. "rows" has five numbers for each: function, self,
 * total, calls and samples. Code in no known function has a row for each binary, which is in
 * "unknown", in the same order.
 *
 * api/relatives: the `callers` or else the callees of `function`. "rows" has function, total, calls
 * and samples. The first is the function itself, and a last one of -1 sums up the smallest.
 */
#include "base/cleanup.h"
#include "view/requests/costs.h"
#include "view/requests/table.h"

struct table {
	struct costs costs;
	VECTOR(struct ptd_row) rows;
};

static void table_deinit(struct table *table)
{
	costs_deinit(&table->costs);
	vector_deinit(&table->rows);
}

static int take_rows(void *context, const void *items, size_t count)
{
	struct table *table = context;

	for (const struct ptd_row *row = items; count--; row++)
		if (costs_want(&table->costs, row->key.event))
			table->costs.failed |= !vector_push(&table->rows, *row);
	return table->costs.failed;
}

static void add_counts(struct table *table, const struct ptd_row *row)
{
	struct request *request = table->costs.request;

	json_unsigned(&request->json, NULL,
		      costs_weigh(&table->costs, row->inclusive, row->inclusive_ns));
	json_unsigned(&request->json, NULL, row->calls);
	json_unsigned(&request->json, NULL, row->samples);
	request_name_function(request, row->key.function);
}

bool answer_functions(struct request *request)
{
	AUTO(table_deinit) struct table table = { 0 };
	struct json *json = &request->json;

	if (!costs_init(&table.costs, request) || !request_pass(request, "symbols") ||
	    (!request_text(request, "flat") &&
	     !request_check(request, ptd_query_set(request->query, "children", NULL))) ||
	    !costs_conclude(&table.costs,
			    ptd_profile(request->query, sizeof(struct ptd_row), take_rows, &table)))
		return false;
	json_begin_array(json, "rows");
	vector_for_each(row, &table.rows) {
		json_unsigned(json, NULL, row->key.function);
		json_unsigned(json, NULL, costs_weigh(&table.costs, row->self, row->self_ns));
		add_counts(&table, row);
	}
	json_end_array(json);
	json_begin_array(json, "unknown");
	vector_for_each(row, &table.rows)
		if (row->key.function == PTD_NO_FUNCTION)
			json_string(json, NULL, row->key.dso);
	json_end_array(json);
	return true;
}

static int take_relatives(void *context, const void *items, size_t count)
{
	struct table *table = context;

	for (const struct ptd_node *node = items; count--; node++)
		if (costs_want(&table->costs, node->key.event) && node->depth <= 1)
			table->costs.failed |= !vector_push(
				&table->rows,
				(struct ptd_row){ node->key, .inclusive = node->inclusive,
						  .inclusive_ns = node->inclusive_ns,
						  .calls = node->calls, .samples = node->samples });
	return table->costs.failed;
}

static void add_row(struct ptd_row *sum, const struct ptd_row *row)
{
	sum->inclusive += row->inclusive;
	sum->inclusive_ns += row->inclusive_ns;
	sum->calls += row->calls;
	sum->samples += row->samples;
}

bool answer_relatives(struct request *request)
{
	enum { MOST_RELATIVES = 500 };
	AUTO(table_deinit) struct table table = { 0 };
	struct json *json = &request->json;
	struct ptd_row rest = { 0 };

	if (!request_text(request, "function"))
		return request_refuse(request, "'function' is missing");
	if (!costs_init(&table.costs, request) ||
	    !select_function(request, request_text(request, "callers") ? "callers" : "callees") ||
	    !request_check(request, ptd_query_set(request->query, "recursion", "fold")) ||
	    !costs_conclude(&table.costs, ptd_call_tree(request->query, sizeof(struct ptd_node),
							take_relatives, &table)))
		return false;
	json_begin_array(json, "rows");
	vector_for_each(row, &table.rows) {
		if (row - table.rows.items > MOST_RELATIVES) {
			add_row(&rest, row);
			continue;
		}
		json_unsigned(json, NULL, row->key.function);
		add_counts(&table, row);
	}
	if (table.rows.count > MOST_RELATIVES + 1) {
		json_signed(json, NULL, -1);
		add_counts(&table, &rest);
	}
	json_end_array(json);
	return true;
}
