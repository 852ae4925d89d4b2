#include "decoder/format/quality/missing_names.h"

#include "decoder/format/human.h"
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

static void warn_of_names(struct writer *out, const struct query *query, bool has_selected)
{
	const struct name_map *names = &query->filter->symbols.names;
	const char *file = session_name(query->session);
	size_t count = 0;
	struct error why;

	for (size_t i = 0; i < names->entries.count; i++) {
		if (name_matcher_has_selected(query->filter->matcher, i) != has_selected ||
		    ++count > MOST_EXPLAINED || progress_hook_is_cancelled(&query->progress))
			continue;
		explain_missing_function(query, names->entries.items[i].key, &why);
		out->text.failed |= why.code == ERROR_NO_MEMORY;
		writer_warn(out, "%s: %s", file, error_text(&why).text);
	}
	if (count > MOST_EXPLAINED)
		writer_warn(out, "%s: there is nothing to show for %s more of the names", file,
			    human_count(count - MOST_EXPLAINED).text);
}

void warn_of_unused_names(struct writer *out, const struct query *query)
{
	if (!query->shard.count && has_any_selected(query->filter))
		warn_of_names(out, query, false);
}

void warn_of_all_names(struct writer *out, const struct query *query)
{
	warn_of_names(out, query, has_any_selected(query->filter));
}
