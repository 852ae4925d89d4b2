#include "base/options/values.h"

#include <math.h>
#include <sys/stat.h>

#include "base/lines.h"

bool option_set_true(void *field, const char *value, struct error *err)
{
	*(bool *)field = true;
	return true;
}

bool option_ignore(void *field, const char *value, struct error *err)
{
	return true;
}

bool option_set_string(void *field, const char *value, struct error *err)
{
	*(const char **)field = value ? value : "";
	return true;
}

bool option_set_number(void *field, const char *value, struct error *err)
{
	return word_to_decimal(bytes_of_string(value), field) ||
	       error_set(err, ERROR_ARGUMENT, "'%s' is not a whole number", value);
}

bool option_set_positive(void *field, const char *value, struct error *err)
{
	return (word_to_decimal(bytes_of_string(value), field) && *(uint64_t *)field > 0) ||
	       error_set(err, ERROR_ARGUMENT, "'%s' is not a whole number above 0", value);
}

bool option_read_percent(const char *value, double *percent)
{
	/* strtod() alone would also take signs, exponents, hexadecimal and "nan". */
	const char *digits_end = value + strspn(value, "0123456789.");
	char *end;

	*percent = strtod(value, &end);
	return end != value && end == digits_end && (!*end || strcmp(end, "%") == 0);
}

bool option_set_percent(void *field, const char *value, struct error *err)
{
	double percent;

	if (!option_read_percent(value, &percent) || percent > 100)
		return error_set(err, ERROR_ARGUMENT, "'%s' is not a percentage from 0 to 100",
				 value);
	*(double *)field = percent;
	return true;
}

struct unit {
	const char *name;
	double size;
};

/* A number and then one of the units, which end with a zeroed one. */
static bool read_quantity(const char *value, const struct unit *units, uint64_t *quantity)
{
	char *end;
	double number = strtod(value, &end);

	if (end == value || end != value + strspn(value, "0123456789."))
		return false;
	while (units->name && strcasecmp(end, units->name) != 0)
		units++;
	if (!units->name || number * units->size >= 0x1p63)
		return false;
	*quantity = (uint64_t)llround(number * units->size);
	return true;
}

bool option_set_duration(void *field, const char *value, struct error *err)
{
	static const struct unit units[] = {
		{ "ns", 1 }, { "us", 1e3 }, { "ms", 1e6 }, { "s", 1e9 }, { 0 }
	};

	return read_quantity(strcmp(value, "0") == 0 ? "0s" : value, units, field) ||
	       error_set(err, ERROR_ARGUMENT,
			 "'%s' is not a duration such as 500ns, 1.5us, 2ms or 1s", value);
}

bool option_set_size(void *field, const char *value, struct error *err)
{
	/* clang-format off */
	static const struct unit units[] = {
		{ "", 1 }, { "B", 1 },
		{ "K", 0x1p10 }, { "KB", 0x1p10 }, { "KiB", 0x1p10 },
		{ "M", 0x1p20 }, { "MB", 0x1p20 }, { "MiB", 0x1p20 },
		{ "G", 0x1p30 }, { "GB", 0x1p30 }, { "GiB", 0x1p30 },
		{ 0 },
	};
	/* clang-format on */

	return (read_quantity(value, units, field) && *(uint64_t *)field > 0) ||
	       error_set(err, ERROR_ARGUMENT, "'%s' is not a size such as 500K, 32M or 1G", value);
}

bool option_add_string(void *field, const char *value, struct error *err)
{
	struct string_list *list = field;

	return vector_push(list, value) || error_no_memory(err);
}

enum path_kind { PATH_FILE, PATH_FOLDER, PATH_EITHER };

static bool path_is(enum path_kind kind, const char *path, struct error *err)
{
	struct stat status;

	if (stat(path, &status) != 0)
		return error_errno(err, "%s", *path ? path : "''");
	if (kind == PATH_FILE && S_ISDIR(status.st_mode))
		return error_set(err, ERROR_ARGUMENT, "%s is a folder, not a file", path);
	if (kind == PATH_FOLDER && !S_ISDIR(status.st_mode))
		return error_set(err, ERROR_ARGUMENT, "%s is not a folder", path);
	return true;
}

bool option_set_file(void *field, const char *value, struct error *err)
{
	return path_is(PATH_FILE, value, err) && option_set_string(field, value, err);
}

bool option_set_folder(void *field, const char *value, struct error *err)
{
	return path_is(PATH_FOLDER, value, err) && option_set_string(field, value, err);
}

bool option_add_folder(void *field, const char *value, struct error *err)
{
	return path_is(PATH_FOLDER, value, err) && option_add_string(field, value, err);
}

bool option_add_file_or_folder(void *field, const char *value, struct error *err)
{
	return path_is(PATH_EITHER, value, err) && option_add_string(field, value, err);
}
