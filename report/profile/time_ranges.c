#include "report/profile/time_ranges.h"

#include <math.h>

#include "common/base/numbers.h"
#include "common/base/text.h"

#define WHOLE_RUN NS_PER_SECOND
#define LONGEST_SECONDS 1e10

/* Long doubles keep nanoseconds exact after years of uptime. */
static bool parse_scaled(const char *text, uint64_t unit, uint64_t *ret)
{
	double checked;

	if (!parse_fraction(text, &checked) ||
	    checked * (double)unit > LONGEST_SECONDS * NS_PER_SECOND)
		return false;
	*ret = roundl(strtold(text, NULL) * unit);
	return true;
}

static bool parse_percent(char *text, uint64_t *ret)
{
	char *sign = strchr(text, '%');

	if (!sign || *text_trim(sign + 1))
		return false;
	*sign = '\0';
	return parse_scaled(text, WHOLE_RUN / 100, ret) && *ret <= WHOLE_RUN;
}

static bool parse_share(char *text, struct time_range *range)
{
	char *rest = text;
	uint64_t slice = 1, length;

	if (strchr(text, '-'))
		return parse_percent(strsep(&rest, "-"), &range->first) &&
		       parse_percent(rest, &range->last);
	if (!parse_percent(strsep(&rest, "/"), &length) || (rest && !parse_u64(rest, &slice)) ||
	    !slice || slice > WHOLE_RUN)
		return false;
	*range = (struct time_range){ (slice - 1) * length, slice * length };
	return range->last <= WHOLE_RUN;
}

static bool parse_seconds(char *text, struct time_range *range)
{
	char *stop = text, *start = strsep(&stop, ",");

	*range = (struct time_range){ 0, UINT64_MAX };
	return (!*start || parse_scaled(start, NS_PER_SECOND, &range->first)) &&
	       (!stop || !*stop || parse_scaled(stop, NS_PER_SECOND, &range->last));
}

/* Spaces separate ranges, but not the halves of one. */
static void drop_spaces_at_commas(char *text)
{
	char *out = text;

	for (const char *at = text; *at; at++)
		if (*at != ' ' || (at[strspn(at, " ")] != ',' && (out == text || out[-1] != ',')))
			*out++ = *at;
	*out = '\0';
}

struct error *time_ranges_parse(const char *text, struct time_ranges *ret)
{
	AUTO_FREE char *copy = must_strdup(text);
	struct time_range range;
	size_t earlier = ret->ranges.count;

	if (earlier && ret->relative != (strchr(text, '%') != NULL))
		return error_new("seconds and shares of the run can't be mixed");
	ret->relative = strchr(text, '%');
	drop_spaces_at_commas(copy);
	for (char *rest = copy, *item; (item = strsep(&rest, ret->relative ? "," : " "));) {
		if (!*item)
			continue;
		if (!(ret->relative ? parse_share : parse_seconds)(item, &range) ||
		    range.first > range.last)
			return error_new(
				"'%s' is not a range of time\n"
				"give START,STOP in seconds as --sort time shows them, or a share such as 10%%-20%%",
				text);
		vector_push(&ret->ranges, range);
	}
	return ret->ranges.count > earlier ? NULL : error_new("the range is empty");
}

void time_ranges_anchor(struct time_ranges *times, uint64_t first, uint64_t last)
{
	unsigned __int128 length = last > first ? last - first : 0;

	/* Slices that meet must not share a sample. */
	vector_each(range, &times->ranges) {
		range->first = first + length * range->first / WHOLE_RUN;
		range->last = first + length * range->last / WHOLE_RUN - (range->last < WHOLE_RUN);
	}
	times->relative = false;
}

bool time_ranges_contain(const struct time_ranges *times, uint64_t time)
{
	vector_each(range, &times->ranges)
		if (time >= range->first && time <= range->last)
			return true;
	return false;
}

uint64_t time_ranges_overlap(const struct time_ranges *times, uint64_t start, uint64_t end)
{
	uint64_t overlap = 0;

	/* Ranges may overlap each other, so this goes from one's edge to the next. */
	while (start < end) {
		uint64_t edge = end;

		vector_each(range, &times->ranges) {
			if (range->first > start)
				edge = MIN(edge, range->first);
			else if (range->last >= start && range->last < edge)
				edge = range->last + 1;
		}
		overlap += time_ranges_contain(times, start) ? edge - start : 0;
		start = edge;
	}
	return overlap;
}

struct error *time_length_parse(const char *text, uint64_t *ret)
{
	if ((parse_duration(text, ret) || parse_u64(text, ret)) && *ret)
		return NULL;
	return error_new("'%s' is not a length of time such as 100ms or 2s", text);
}
