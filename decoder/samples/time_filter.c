#include "decoder/samples/time_filter.h"

#include <stdio.h>

#include "base/lines.h"
#include "base/options/values.h"

#define BILLION UINT64_C(1000000000)
#define WHOLE_RECORDING (100 * BILLION)

static struct bytes take_digits(const char **text)
{
	struct bytes digits = { (const uint8_t *)*text, strspn(*text, "0123456789") };

	*text += digits.size;
	return digits;
}

static bool take_char(const char **text, char wanted)
{
	return **text == wanted && ++*text;
}

/* A number with up to nine decimals, in billionths. Floating point would lose nanoseconds. */
static bool take_billionths(const char **text, uint64_t *value)
{
	struct bytes whole = take_digits(text);
	struct bytes decimals = take_char(text, '.') ? take_digits(text) : (struct bytes){ 0 };

	*value = 0;
	if (whole.size ? !word_to_decimal(whole, value) : !decimals.size)
		return false;
	if (decimals.size > 9 || *value >= UINT64_MAX / BILLION)
		return false;
	for (size_t i = 0; i < 9; i++)
		*value = *value * 10 + (i < decimals.size ? decimals.data[i] - (unsigned)'0' : 0);
	return true;
}

static bool take_percentage(const char **text, uint64_t *share)
{
	return take_billionths(text, share) && take_char(text, '%') && *share <= WHOLE_RECORDING;
}

static bool take_share(const char **text, struct time_request *request)
{
	uint64_t share, slice = 1;

	*request = (struct time_request){ .start_form = TIME_AS_SHARE, .stop_form = TIME_AS_SHARE };
	if (!take_percentage(text, &share))
		return false;
	if (take_char(text, '-')) {
		request->start = share;
		return take_percentage(text, &request->stop);
	}
	if (take_char(text, '/') && !word_to_decimal(take_digits(text), &slice))
		return false;
	if (!share || !slice || slice > WHOLE_RECORDING / share)
		return false;
	request->start = share * (slice - 1);
	request->stop = share * slice;
	return true;
}

/* Without a unit it is in seconds. */
static bool take_duration(const char **text, uint64_t *nanoseconds)
{
	size_t length = strcspn(*text, ", ");
	char word[32];
	struct error ignored;

	if (strspn(*text, "0123456789.") == length)
		return take_billionths(text, nanoseconds);
	snprintf(word, sizeof(word), "%.*s", (int)length, *text);
	*text += length;
	return length < sizeof(word) && option_set_duration(nanoseconds, word, &ignored);
}

static bool take_end(const char **text, uint64_t *value, enum time_form *form)
{
	if (take_char(text, '+')) {
		*form = TIME_FROM_START;
		return take_duration(text, value);
	}
	if ((*text)[strcspn(*text, "%, ")] != '%')
		return take_billionths(text, value);
	*form = TIME_AS_SHARE;
	return take_percentage(text, value);
}

static bool take_ends(const char **text, struct time_request *request)
{
	*request = (struct time_request){ .stop = UINT64_MAX };
	if (**text != ',' && !take_end(text, &request->start, &request->start_form))
		return false;
	if (!take_char(text, ',') || **text == ' ' || !**text)
		return true;
	return take_end(text, &request->stop, &request->stop_form);
}

/* In perf's notation a comma after a share separates windows, and not the ends of one. */
static bool is_list_of_shares(const char *text)
{
	size_t length = strcspn(text, " ");

	return memchr(text, '%', length) && !memchr(text, '+', length);
}

bool time_filter_add(struct time_filter *filter, const char *text, struct error *err)
{
	const char *rest = text + strspn(text, " ");

	do {
		bool in_shares = is_list_of_shares(rest);
		const char *separators = in_shares ? ", " : " ";
		struct time_request request;

		if (!(in_shares ? take_share : take_ends)(&rest, &request) ||
		    !strchr(separators, *rest))
			return error_set(
				err, ERROR_ARGUMENT,
				"'%s' is not START,STOP in seconds, or from the start as in +2ms,+3ms, or a share such as 10%%/2 or 0%%-10%%",
				text);
		if (request.start_form == request.stop_form && request.start > request.stop)
			return error_set(err, ERROR_ARGUMENT, "'%s' stops before it starts", text);
		if (!vector_push(filter, request))
			return error_no_memory(err);
		rest += strspn(rest, separators);
	} while (*rest);
	return true;
}

void time_filter_deinit(struct time_filter *filter)
{
	vector_deinit(filter);
}

static uint64_t time_of(uint64_t value, enum time_form form, struct time_window whole,
			uint64_t start)
{
	unsigned __int128 length = MAX(whole.last, whole.first) - whole.first;

	if (form != TIME_AS_SHARE)
		return form == TIME_FROM_START ? add_saturating(start, value) : value;
	return whole.first + (uint64_t)((length * value + WHOLE_RECORDING / 2) / WHOLE_RECORDING);
}

static struct time_window resolve(struct time_request request, struct time_window whole,
				  uint64_t start)
{
	struct time_window window = { time_of(request.start, request.start_form, whole, start),
				      time_of(request.stop, request.stop_form, whole, start) };

	/* The moment between two slices belongs to the later one. */
	if (request.stop_form == TIME_AS_SHARE && window.last > window.first)
		window.last--;
	/* Estimated times, and those of a damaged trace, can lie outside its span. */
	if (request.start_form == TIME_AS_SHARE && !request.start)
		window.first = 0;
	if (request.stop_form == TIME_AS_SHARE && request.stop == WHOLE_RECORDING)
		window.last = UINT64_MAX;
	return window;
}

static int compare_windows(const void *a, const void *b)
{
	const struct time_window *left = a, *right = b;

	return COMPARE(left->first, right->first);
}

bool time_windows_init(struct time_windows *windows, const struct time_filter *filter,
		       struct time_window whole, uint64_t start, struct error *err)
{
	size_t kept = 0;

	*windows = (struct time_windows){ 0 };
	if (!vector_reserve(windows, filter->count))
		return error_no_memory(err);
	vector_for_each(request, filter) {
		struct time_window window = resolve(*request, whole, start);

		if (window.first > window.last)
			return error_set(err, ERROR_ARGUMENT,
					 "in this recording, --time stops before it starts");
		windows->items[windows->count++] = window;
	}
	vector_sort(windows, compare_windows);
	vector_for_each(window, windows) {
		struct time_window *previous = kept ? &windows->items[kept - 1] : NULL;

		if (previous && window->first <= add_saturating(previous->last, 1))
			previous->last = MAX(previous->last, window->last);
		else
			windows->items[kept++] = *window;
	}
	windows->count = kept;
	return true;
}

void time_windows_deinit(struct time_windows *windows)
{
	vector_deinit(windows);
}

/* The window that holds `time`, or else the next one, or NULL. */
static const struct time_window *window_from(const struct time_windows *windows, uint64_t time)
{
	size_t found = PARTITION_POINT(i, windows->count, windows->items[i].last < time);

	return found < windows->count ? &windows->items[found] : NULL;
}

bool time_windows_contain(const struct time_windows *windows, uint64_t time)
{
	return time_windows_overlap(windows, (struct time_window){ time, time });
}

bool time_windows_overlap(const struct time_windows *windows, struct time_window span)
{
	const struct time_window *window = window_from(windows, span.first);

	return window ? window->first <= span.last : windows->count == 0;
}

uint64_t time_windows_next_boundary(const struct time_windows *windows, uint64_t time)
{
	const struct time_window *window = window_from(windows, time);

	if (!window)
		return UINT64_MAX;
	return window->first > time ? window->first : add_saturating(window->last, 1);
}
