#include "report/views/comparison/share_gate.h"

#include "common/base/numbers.h"
#include "common/base/text.h"
#include "report/profile/names.h"

struct error *percentage_parse_up_to(const char *text, double most, double *percent)
{
	AUTO_FREE char *copy = must_strdup(text);
	char *number = text_trim(copy);

	number[strlen(number) - text_ends_with(number, "%")] = '\0';
	if (!parse_fraction(text_trim(number), percent) || *percent > most)
		return error_new("'%s' is not a percentage from 0 to %g", text, most);
	return NULL;
}

struct error *percentage_parse(const char *text, double *percent)
{
	return percentage_parse_up_to(text, 100, percent);
}

struct error *share_gate_parse(const char *typed, struct share_gate *gate)
{
	AUTO_FREE char *copy = must_strdup(typed);
	AUTO_VECTOR sort_key_vector keys = { 0 };
	/* A template's name has > in it too. */
	char *pattern = strchr(copy, '='), *limit = pattern ? strrchr(pattern, '>') : NULL;

	if (!limit)
		return error_new(
			"'%s' is not KEY=NAMES>PERCENT\nquote it, as in 'sym=parse_*>20', or the shell takes the >",
			typed);
	*pattern++ = *limit++ = '\0';
	/* prec --filter has ==. */
	names_parse(pattern + (*pattern == '='), &gate->names);
	TRY(sort_keys_parse(copy, &keys));
	if (keys.count != 1 || !gate->names.count)
		return error_new("'%s' needs one key and a name", typed);
	gate->typed = typed;
	gate->key = keys.at[0];
	return percentage_parse(limit, &gate->limit);
}
