#include "decoder/queue/address_filter.h"

#include "base/lines.h"

/* Removes from `text` what precedes the separator, and the separator. */
static struct bytes take_until(struct bytes *text, char separator)
{
	const uint8_t *found = text->size ? memchr(text->data, separator, text->size) : NULL;
	struct bytes taken = { text->data, found ? (size_t)(found - text->data) : text->size };

	*text = found ? (struct bytes){ found + 1, text->size - taken.size - 1 }
		      : (struct bytes){ 0 };
	return taken;
}

static bool equals(struct bytes bytes, const char *string)
{
	return bytes.size == strlen(string) && memcmp(bytes.data, string, bytes.size) == 0;
}

static bool parse_filter(struct bytes text, struct address_filter *filter)
{
	struct bytes action = line_take_word(&text);

	if (!action.size)
		action = line_take_word(&text);

	struct bytes range = take_until(&text, '@');
	struct bytes start = take_until(&range, '/');

	filter->path = text;
	filter->stops = equals(action, "stop") || equals(action, "tracestop");
	return (filter->stops || equals(action, "filter")) && word_to_hex(start, &filter->start) &&
	       word_to_hex(range, &filter->size);
}

bool address_filters_parse(struct address_filters *filters, struct bytes text)
{
	struct address_filter filter;

	for (text = take_until(&text, '\0'); text.size;)
		if (parse_filter(take_until(&text, ','), &filter) && !vector_push(filters, filter))
			return false;
	return true;
}

bool address_filters_exclude(const struct address_filters *filters, const char *path,
			     uint64_t offset)
{
	bool is_limited = false, is_included = false;

	vector_for_each(filter, filters) {
		bool same_file = path && filter->path.size ? equals(filter->path, path)
							   : !path && !filter->path.size;
		bool is_inside = same_file && offset - filter->start < filter->size;

		if (filter->stops && is_inside)
			return true;
		is_limited |= !filter->stops;
		is_included |= !filter->stops && is_inside;
	}
	return is_limited && !is_included;
}
