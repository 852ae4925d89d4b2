#include "cmd/text/measure.h"

#include "cmd/text/columns.h"

static struct measure measure_of(enum weight ranking, const struct tsc_conversion *conversion,
				 const struct perf_event *recorded, bool lacks_periods)
{
	if (weight_is_time(ranking))
		return (struct measure){ ranking, conversion };
	if (event_counts_time(recorded, lacks_periods))
		return (struct measure){ WEIGHT_TIME };
	return (struct measure){ recorded ? WEIGHT_EVENTS : WEIGHT_INSTRUCTIONS };
}

struct measure measure_of_event(const struct profile_event *event)
{
	return measure_of(event->weight, event->conversion, event->recorded, event->lacks_periods);
}

struct measure measure_of_tree(const struct call_tree *tree)
{
	return measure_of(tree->weight, tree->conversion, tree->recorded, tree->lacks_periods);
}

const char *measure_title(struct measure measure)
{
	static const char *const titles[] = { [WEIGHT_INSTRUCTIONS] = "Instructions",
					      [WEIGHT_TIME] = "Time",
					      [WEIGHT_ELAPSED] = "Elapsed",
					      [WEIGHT_EVENTS] = "Events" };

	return titles[measure.weight];
}

struct human measure_human(struct measure measure, uint64_t cost)
{
	if (!weight_is_time(measure.weight))
		return human_count(cost);
	if (!cost)
		return (struct human){ "-" };
	return human_duration(measure.conversion ? tsc_duration_ns(measure.conversion, cost)
						 : cost);
}

void measure_add_amount(struct text *text, struct measure measure, uint64_t cost)
{
	text_add(text, cost || !weight_is_time(measure.weight) ? measure_human(measure, cost).text
							       : "0 ns");
	if (measure.weight == WEIGHT_EVENTS)
		text_printf(text, " event%s", human_plural(cost));
	else if (measure.weight != WEIGHT_TIME)
		text_printf(text, " %s", weight_name(measure.weight));
}

void measure_add_other_column(struct table *table, struct measure measure,
			      const struct tsc_conversion *conversion, bool is_self)
{
	static const char *const titles[2][2] = { { "Time", "Self time" },
						  { "Instructions", "Self insns" } };

	if (conversion)
		table_add_column(table, (struct table_column){
						titles[!!measure.conversion][is_self], true,
						.drop_order = is_self ? DROP_FIRST : DROP_LAST });
}

void measure_add_other(struct table *table, struct measure measure,
		       const struct tsc_conversion *conversion, uint64_t count, uint64_t ticks)
{
	if (measure.conversion)
		add_count_or_dash(table, count);
	else if (conversion)
		table_add(table,
			  measure_human((struct measure){ WEIGHT_TIME, conversion }, ticks).text);
}
