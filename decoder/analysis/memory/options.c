#include "decoder/analysis/memory/options.h"

#include "decoder/analysis/profile/row.h"

static bool add_sort_keys(void *order, const char *list, struct error *err)
{
	return sort_order_add_access_list(order, list, err);
}

static bool default_order(void *values, struct error *err)
{
	struct sort_order *order = values;

	return order->count || sort_order_add_access_list(order, "op,level", err);
}

static const struct option_row sort_rows[] = {
	{ "sort", 's', "KEYS", add_sort_keys, 0,
	  "group by op, level, data, line, ip, srcline, tid..." },
	{ 0 },
};

const struct option_group access_sort_group = { "Options", sort_rows, .finish = default_order };
