#include "decoder/format/quality/missing_names.h"

#include "base/format/human.h"
#include "decoder/query/function_search.h"

/* Each explanation reads all symbols, and a file can list thousands of names. */
enum { MOST_EXPLAINED = 10 };

static bool has_any_selected(const struct filter *filter)
{
	for (size_t i = 0; i < filter->symbols.names.entries.count; i++)
		if (name_matcher_has_selected(filter->matcher, i))
			return true;
	return false;
}

void warn_of_missing_names(struct writer *out, const struct missing_names *missing)
{
	const struct query *query = missing->query;
	const char *file = query ? session_name(query->session) : missing->file;
	size_t count = 0;
	struct error why;

	for (size_t i = 0; i < missing->names->names.entries.count; i++) {
		const char *name = missing->names->names.entries.items[i].key;

		if (missing->is_used(missing->context, i) || ++count > MOST_EXPLAINED ||
		    (query && progress_hook_is_cancelled(&query->progress)))
			continue;
		if (query)
			explain_missing_function(query, name, &why);
		else
			error_format(&why, ERROR_NO_DATA, "no function that ran is named '%s'",
				     name);
		out->text.failed |= why.code == ERROR_NO_MEMORY;
		writer_warn(out, "%s: %s", file, error_text(&why).text);
	}
	if (count > MOST_EXPLAINED)
		writer_warn(out, "%s: there is nothing to show for %s more of the names", file,
			    human_count(count - MOST_EXPLAINED).text);
}

static bool has_selected(const void *filter, size_t index)
{
	return name_matcher_has_selected(((const struct filter *)filter)->matcher, index);
}

static bool was_warned_of(const void *filter, size_t index)
{
	return !has_selected(filter, index) && has_any_selected(filter);
}

void warn_of_unused_names(struct writer *out, const struct query *query)
{
	if (!query->shard.count && has_any_selected(query->filter))
		warn_of_missing_names(out, &(struct missing_names){ &query->filter->symbols,
								    .query = query,
								    .is_used = has_selected,
								    .context = query->filter });
}

void warn_of_all_names(struct writer *out, const struct query *query)
{
	warn_of_missing_names(out, &(struct missing_names){ &query->filter->symbols, .query = query,
							    .is_used = was_warned_of,
							    .context = query->filter });
}
