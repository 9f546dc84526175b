#include "common/base/numbers.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>

#include "common/base/text.h"

/* Linux has no CPU or process with a higher number. */
enum {
	LARGEST_SET_MEMBER = 1 << 22
};

bool parse_u64(const char *text, uint64_t *ret)
{
	AUTO_FREE char *copy = must_strdup(text);
	char *digits = text_trim(copy), *end;

	if (!isdigit((unsigned char)*digits))
		return false;
	errno = 0;
	*ret = strtoull(digits, &end, strncasecmp(digits, "0x", 2) ? 10 : 16);
	return !errno && !*end;
}

bool parse_fraction(const char *text, double *ret)
{
	AUTO_FREE char *copy = must_strdup(text);
	char *digits = text_trim(copy), *end;

	*ret = strtod(digits, &end);
	return end != digits && !*end && isfinite(*ret) && *ret >= 0;
}

struct unit {
	const char *name;
	double worth;
};

/* `units` ends with a nameless one. */
static bool parse_quantity(const char *text, const struct unit *units, uint64_t *ret)
{
	AUTO_FREE char *copy = must_strdup(text);
	char *digits = text_trim(copy), *end = digits + strspn(digits, "0123456789.");
	const char *name = end + strspn(end, " \t");
	double number;

	while (units->name && strcasecmp(units->name, name) != 0)
		units++;
	*end = '\0';
	if (!units->name || !parse_fraction(digits, &number) || number * units->worth >= 0x1p62)
		return false;
	*ret = (uint64_t)(2 * number * units->worth + 1) / 2;
	return true;
}

bool parse_byte_size(const char *text, uint64_t *ret)
{
	static const struct unit units[] = {
		{ "B", 1 },	   { "K", 0x1p10 }, { "KB", 0x1p10 },
		{ "KiB", 0x1p10 }, { "M", 0x1p20 }, { "MB", 0x1p20 },
		{ "MiB", 0x1p20 }, { "G", 0x1p30 }, { "GB", 0x1p30 },
		{ "GiB", 0x1p30 }, { "T", 0x1p40 }, { "TB", 0x1p40 },
		{ "TiB", 0x1p40 }, { 0 },
	};

	return parse_quantity(text, units, ret);
}

bool parse_duration(const char *text, uint64_t *ret)
{
	static const struct unit units[] = {
		{ "ns", 1 },   { "us", 1e3 },	{ "ms", 1e6 },	 { "s", 1e9 },	   { "sec", 1e9 },
		{ "m", 60e9 }, { "min", 60e9 }, { "h", 3600e9 }, { "d", 86400e9 }, { 0 },
	};
	const char *capital = strchr(text, 'M');

	return (!capital || isalpha((unsigned char)capital[1])) && parse_quantity(text, units, ret);
}

static struct error *add_range(const char *item, u32_vector *set)
{
	AUTO_FREE char *copy = must_strdup(item);
	char *last_text = copy, *first_text = strsep(&last_text, "-");
	uint64_t first, last;

	if (!parse_u64(first_text, &first) || !parse_u64(last_text ?: first_text, &last) ||
	    first > last)
		return error_new("'%s' is not a number or a range such as 0-3", item);
	if (last > LARGEST_SET_MEMBER)
		return error_new("%" PRIu64 " is too large", last);
	while (first <= last)
		vector_push(set, first++);
	return NULL;
}

struct error *parse_number_set(const char *text, u32_vector *set)
{
	AUTO(string_vector_free) string_vector items = { 0 };
	size_t kept = 0;

	text_split_list(text, &items);
	if (!items.count)
		return error_new("the list is empty");
	vector_each(item, &items)
		TRY(add_range(*item, set));
	vector_sort(set, compare_u32);
	vector_each(number, set)
		if (!kept || set->at[kept - 1] != *number)
			set->at[kept++] = *number;
	set->count = kept;
	return NULL;
}

void number_set_add(u32_vector *set, uint32_t number)
{
	if (!number_set_has(set, number))
		vector_insert(set, vector_partition_point(known, set, *known < number), number);
}

bool number_set_has(const u32_vector *set, uint32_t number)
{
	return set->count && bsearch(&number, set->at, set->count, sizeof(number), compare_u32);
}

uint32_t parse_kernel_release(const char *text)
{
	char *rest;
	unsigned long major = strtoul(text, &rest, 10);

	return *rest == '.' ? KERNEL_RELEASE(major, strtoul(rest + 1, NULL, 10)) : 0;
}

char *format_byte_size(uint64_t bytes)
{
	static const char *const units[] = { "KiB", "MiB", "GiB", "TiB" };
	double size = bytes / 1024.0;
	size_t unit = 0;

	if (bytes < 1024)
		return must_format("%" PRIu64 " B", bytes);
	for (; size >= 1024 && unit + 1 < ARRAY_SIZE(units); unit++)
		size /= 1024;
	return must_format("%.1f %s", size, units[unit]);
}
