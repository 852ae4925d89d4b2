/* What it took to keep the call stacks of a trace right. */
#include "cmd/quality/quality.h"
#include "decoder/format/human.h"

#define REPAIR(field) offsetof(struct stack_repairs, field)

static const struct {
	const char *key;
	size_t offset;
	const char *doubt; /* NULL if such a repair leaves none */
} repairs[] = {
	{ "unwinds", REPAIR(unwinds) },
	{ "switches", REPAIR(switches) },
	{ "signals", REPAIR(signals) },
	{ "learnt_frames", REPAIR(learnt_frames) },
	{ "presumptions", REPAIR(presumptions), "callers were inferred" },
	{ "stray_returns", REPAIR(stray_returns), "a return fitted no stack" },
	{ "calls_too_deep", REPAIR(calls_too_deep), "a call was too deep to show" },
};

static uint64_t count_of(const struct quality *quality, size_t repair)
{
	uint64_t count;

	memcpy(&count, (const char *)&quality->stacks + repairs[repair].offset, sizeof(count));
	return count;
}

void quality_print_stacks(struct output *out, const struct quality *quality)
{
	bool has_begun = false;

	for (size_t i = 0; i < ARRAY_SIZE(repairs); i++) {
		uint64_t count = count_of(quality, i);

		if (!count || !repairs[i].doubt)
			continue;
		text_printf(
			&out->text, "%s%s %s%s", has_begun ? ", " : "Stacks: ", repairs[i].doubt,
			count == 1 ? "once" : human_count(count).text, count == 1 ? "" : " times");
		has_begun = true;
	}
	if (has_begun)
		text_add_char(&out->text, '\n');
}

void quality_print_stacks_json(struct json *json, const struct quality *quality)
{
	if (!quality->has_stacks)
		return;
	json_begin_object(json, "stack_repairs");
	for (size_t i = 0; i < ARRAY_SIZE(repairs); i++)
		json_unsigned(json, repairs[i].key, count_of(quality, i));
	json_end_object(json);
}
