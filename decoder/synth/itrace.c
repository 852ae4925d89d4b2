#include "decoder/synth/itrace.h"

#include <string.h>

#include "base/lines.h"

enum {
	DEFAULT_PERIOD_NS = 100 * 1000,
	DEFAULT_CHAIN_SIZE = 16,
	DEFAULT_LAST_BRANCHES = 64,
	MOST_ENTRIES = 1024,
};

#define SWITCH(field) offsetof(struct itrace, field)

static const struct {
	char letter;
	size_t offset;
} switches[] = {
	{ 'i', SWITCH(instructions) },
	{ 'b', SWITCH(branches) },
	{ 'c', SWITCH(branches) },
	{ 'c', SWITCH(calls) },
	{ 'r', SWITCH(branches) },
	{ 'r', SWITCH(returns) },
	{ 'x', SWITCH(transactions) },
	{ 'w', SWITCH(ptwrites) },
	{ 'p', SWITCH(power) },
	{ 'o', SWITCH(pebs) },
	{ 'I', SWITCH(events) },
	{ 'e', SWITCH(errors) },
	{ 'd', SWITCH(wants_log) },
	{ 'A', SWITCH(approximate_ipc) },
	{ 'Z', SWITCH(timeless) },
	{ 'g', SWITCH(chains) },
	{ 'G', SWITCH(adds_chains) },
	{ 'l', SWITCH(last_branches) },
	{ 'L', SWITCH(adds_last_branches) },
};

/* Separators, and the letters that are for other kinds of trace. */
static const char ignored[] = " ,fmMta";

static const struct {
	const char *suffix;
	enum period_unit unit;
	uint32_t factor;
} units[] = {
	{ "i", PERIOD_INSTRUCTIONS, 1 },	   { "t", PERIOD_TICKS, 1 },
	{ "ms", PERIOD_NANOSECONDS, 1000 * 1000 }, { "us", PERIOD_NANOSECONDS, 1000 },
	{ "ns", PERIOD_NANOSECONDS, 1 },
};

/* Leaves `value` alone if no number is there. False if one is, and is too large. */
static bool take_number(const char **at, uint64_t *value)
{
	const char *start = *at + strspn(*at, " ,");
	struct bytes digits = { (const uint8_t *)start, strspn(start, "0123456789") };

	if (!digits.size)
		return true;
	*at = start + digits.size;
	return word_to_decimal(digits, value);
}

static bool take_period(struct itrace *itrace, const char **at, struct error *err)
{
	const char *start = *at;

	itrace->period = DEFAULT_PERIOD_NS;
	itrace->period_unit = PERIOD_NANOSECONDS;
	if (!take_number(at, &itrace->period))
		return error_set(err, ERROR_ARGUMENT, "the period is too large");
	if (*at == start || !*(*at += strspn(*at, " ,")))
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		if (strncmp(*at, units[i].suffix, strlen(units[i].suffix)) != 0)
			continue;
		*at += strlen(units[i].suffix);
		itrace->period_unit = units[i].unit;
		return !__builtin_mul_overflow(itrace->period, units[i].factor, &itrace->period) ||
		       error_set(err, ERROR_ARGUMENT, "the period is too large");
	}
	return error_set(err, ERROR_ARGUMENT, "a period ends in i, t, ms, us or ns");
}

static bool take_size(const char **at, uint32_t *size, uint64_t value, struct error *err)
{
	if (!take_number(at, &value) || !value || value > MOST_ENTRIES)
		return error_set(err, ERROR_ARGUMENT, "g, G, l and L take a number from 1 to %d",
				 MOST_ENTRIES);
	*size = (uint32_t)value;
	return true;
}

/* Such as "+a-o". Sets a bit in `minus` for each letter that is taken away. */
static bool take_flags(const char **at, uint64_t *minus, struct error *err)
{
	for (; **at == '+' || **at == '-'; *at += 2) {
		char letter = (*at)[1];

		if (letter < 'a' || letter > 'z')
			return error_set(err, ERROR_ARGUMENT, "a letter must follow '%c'", **at);
		if (**at == '-')
			*minus |= BIT(letter - 'a');
	}
	return true;
}

static bool flip_switches(struct itrace *itrace, char letter)
{
	bool is_known = strchr(ignored, letter);

	for (size_t i = 0; i < ARRAY_SIZE(switches); i++)
		if (switches[i].letter == letter)
			is_known = *((bool *)itrace + switches[i].offset) = true;
	return is_known;
}

static bool take_letter(struct itrace *itrace, const char **at, struct error *err)
{
	char letter = *(*at)++;
	const char *rest = *at;
	bool is_switch = flip_switches(itrace, letter);
	uint64_t minus = 0;

	switch (letter) {
	case 'i':
		return take_period(itrace, at, err);
	case 'g':
	case 'G':
		return take_size(at, &itrace->chain_size, DEFAULT_CHAIN_SIZE, err);
	case 'l':
	case 'L':
		return take_size(at, &itrace->last_branch_count, DEFAULT_LAST_BRANCHES, err);
	case 's':
		return (take_number(at, &itrace->skipped) && *at != rest) ||
		       error_set(err, ERROR_ARGUMENT, "s takes the number of samples to skip");
	case 'q':
		itrace->quickness++;
		return true;
	case 'd':
		return take_flags(at, &minus, err);
	case 'e':
		if (!take_flags(at, &minus, err))
			return false;
		itrace->hides_overflows |= (minus & BIT('o' - 'a')) != 0;
		itrace->hides_lost_data |= (minus & BIT('l' - 'a')) != 0;
		return true;
	default:
		return is_switch || error_set(err, ERROR_ARGUMENT,
					      "'%c' is none of ibcrxwpoIedgGlLsqAZ", letter);
	}
}

bool itrace_parse(struct itrace *itrace, const char *letters, struct error *err)
{
	for (const char *at = letters; *at;)
		if (!take_letter(itrace, &at, err))
			return error_wrap(err, "'%s'", letters);
	return true;
}
