#include "cmd/function_search.h"

#include "base/cleanup.h"
#include "base/options/suggest.h"
#include "cmd/output/message.h"

void warn_of_missing_symbols(const struct output *out, const struct query *query)
{
	/* Each search reads all symbols, and a file can list thousands of names. */
	enum { MOST_EXPLAINED = 3 };
	const struct name_map *names = &query->filter->symbols.names;
	struct error why;

	for (size_t i = 0; i < MIN(names->entries.count, MOST_EXPLAINED); i++) {
		explain_missing_function(query, names->entries.items[i].key, &why);
		message_warn(out, "%s: %s", session_name(query->session), error_text(&why).text);
	}
}
