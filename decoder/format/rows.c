#include "decoder/format/rows.h"

size_t rows_within_top(size_t above_limit, const struct format_options *format, uint64_t top)
{
	if (format->top)
		return MIN(above_limit, format->top);
	return format->percent_limit > 0 ? above_limit : MIN(above_limit, top);
}
