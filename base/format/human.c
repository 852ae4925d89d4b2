#include "base/format/human.h"

#include <inttypes.h>
#include <stdio.h>

#define SECOND UINT64_C(1000000000)

static PRINTF_LIKE(1, 2) struct human formatted(const char *format, ...)
{
	struct human result;
	va_list args;

	va_start(args, format);
	vsnprintf(result.text, sizeof(result.text), format, args);
	va_end(args);
	return result;
}

struct human human_count(uint64_t count)
{
	struct human digits = formatted("%" PRIu64, count), result = { "" };
	size_t length = strlen(digits.text), used = 0;

	for (size_t i = 0; i < length; i++) {
		if (i && (length - i) % 3 == 0)
			result.text[used++] = ',';
		result.text[used++] = digits.text[i];
	}
	return result;
}

/* Three significant digits, in the largest unit that is not too large. */
static struct human scaled(uint64_t amount, unsigned step, const char *const *units)
{
	double value = (double)amount;

	if (amount < step)
		return formatted("%" PRIu64 " %s", amount, *units);
	for (; value >= step - 0.5 && units[1]; units++)
		value /= step;
	return formatted("%.*f %s", value < 9.995 ? 2 : value < 99.95 ? 1 : 0, value, *units);
}

struct human human_bytes(uint64_t bytes)
{
	static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB", NULL };

	return scaled(bytes, 1024, units);
}

struct human human_duration(uint64_t nanoseconds)
{
	static const char *const units[] = { "ns", "us", "ms", "s", NULL };
	uint64_t seconds = nanoseconds / SECOND, minutes = seconds / 60;

	if (minutes >= 60)
		return formatted("%" PRIu64 " h %02" PRIu64 " min", minutes / 60, minutes % 60);
	if (minutes >= 2)
		return formatted("%" PRIu64 " min %02" PRIu64 " s", minutes, seconds % 60);
	return scaled(nanoseconds, 1000, units);
}

struct human human_percent(uint64_t part, uint64_t whole)
{
	if (!whole)
		return formatted("-");

	double percent = 100.0 * (double)part / (double)whole;

	if (part && percent < 0.005)
		return formatted("<0.01%%");
	return formatted("%.2f%%", part < whole ? MIN(percent, 99.99) : percent);
}

void human_add_time(struct text *text, uint64_t nanoseconds)
{
	text_add_decimal(text, nanoseconds / SECOND, 0, ' ');
	text_add_char(text, '.');
	text_add_decimal(text, nanoseconds % SECOND, 9, '0');
}

void human_add_hex_bytes(struct text *text, struct bytes bytes)
{
	for (size_t i = 0; i < bytes.size; i++)
		text_add_hex(text, bytes.data[i], 2, '0');
}

void human_add_window(struct text *text, uint64_t first, uint64_t last)
{
	human_add_time(text, first);
	text_add_char(text, ',');
	human_add_time(text, last);
}
