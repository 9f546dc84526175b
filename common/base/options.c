#include "common/base/options.h"

#include <getopt.h>
#include <inttypes.h>

#include "common/base/buffer.h"
#include "common/base/nearest_name.h"
#include "common/base/numbers.h"
#include "common/base/text.h"

enum {
	FIRST_LONG_CODE = 256,
	HELP_COLUMN = 30
};

typedef VECTOR(struct option) long_option_vector;

static int argument_kind(const struct option_spec *spec)
{
	if (!spec->argument)
		return no_argument;
	return *spec->argument == '[' ? optional_argument : required_argument;
}

static void describe_to_getopt(const struct option_table *table, byte_buffer *letters,
			       long_option_vector *longs)
{
	buffer_printf(letters, table->stop_at_operand ? "+:" : ":");
	for (size_t i = 0; i < table->count; i++) {
		const struct option_spec *spec = &table->specs[i];

		if (spec->name)
			vector_push(longs,
				    { spec->name, argument_kind(spec), NULL, FIRST_LONG_CODE + i });
		if (spec->letter)
			buffer_printf(letters, "%c%s", spec->letter,
				      argument_kind(spec) == required_argument ? ":" : "");
	}
	vector_push(longs, { 0 });
}

static const struct option_spec *spec_for(const struct option_table *table, int code)
{
	for (size_t i = 0; code && i < table->count; i++)
		if (code == table->specs[i].letter || code == (int)(FIRST_LONG_CODE + i))
			return &table->specs[i];
	return NULL;
}

/* NULL unless `typed` is the start of some options' names. */
static struct error *ambiguous_option(const struct option_table *table, const char *typed)
{
	AUTO_VECTOR byte_buffer names = { 0 };

	for (size_t i = 0; i < table->count; i++)
		if (table->specs[i].name && text_starts_with(table->specs[i].name, typed))
			buffer_printf(&names, "%s--%s", names.count ? ", " : "",
				      table->specs[i].name);
	return names.count ? error_new("--%s could be any of %s", typed, buffer_string(&names))
			   : NULL;
}

static struct error *unknown_option(const struct option_table *table, const char *word)
{
	const struct option_spec *known = spec_for(table, optopt);

	if (known)
		return error_new("--%s takes no value", known->name);
	if (optopt)
		return error_new("there is no option -%c", optopt);
	AUTO_FREE char *typed = must_strndup(word + 2, strcspn(word + 2, "="));
	struct nearest_name nearest = { .typed = typed };

	TRY(ambiguous_option(table, typed));
	for (size_t i = 0; i < table->count; i++)
		if (table->specs[i].name)
			nearest_name_offer(&nearest, table->specs[i].name);
	AUTO_FREE char *meant = nearest.name;

	if (meant)
		return error_new("there is no option --%s; did you mean --%s?", typed, meant);
	return error_new("there is no option --%s", typed);
}

struct error *options_parse(const struct option_table *table, int argc, char **argv, void *options,
			    int *first_operand)
{
	AUTO_VECTOR byte_buffer letters = { 0 };
	AUTO_VECTOR long_option_vector longs = { 0 };
	int code;

	describe_to_getopt(table, &letters, &longs);
	optind = 0;
	while ((code = getopt_long(argc, argv, buffer_string(&letters), longs.at, NULL)) != -1) {
		const struct option_spec *spec = spec_for(table, code);

		if (code == ':')
			return error_new("%s needs a value", argv[optind - 1]);
		if (!spec)
			return error_hint(unknown_option(table, argv[optind - 1]),
					  "--help lists the options");
		if (spec->keeps_text)
			*(const char **)((char *)options + spec->offset) = optarg ?: "";
		else if (!spec->apply)
			*((bool *)options + spec->offset) = true;
		else if (code < FIRST_LONG_CODE)
			TRY(error_context(spec->apply(options, optarg), "-%c", code));
		else
			TRY(error_context(spec->apply(options, optarg), "--%s", spec->name));
	}
	*first_operand = optind;
	return NULL;
}

void options_print_help(const struct option_table *table, FILE *out)
{
	for (const struct option_spec *spec = table->specs; spec < table->specs + table->count;
	     spec++) {
		if (!spec->name) {
			fprintf(out, "\n%s:\n", spec->help);
			continue;
		}
		int width = spec->letter ? fprintf(out, "  -%c, ", spec->letter)
					 : fprintf(out, "      ");

		width += fprintf(out, "--%s%s%s", spec->name,
				 argument_kind(spec) == required_argument ? " " : "",
				 spec->argument ?: "");
		if (width >= HELP_COLUMN) {
			fputc('\n', out);
			width = 0;
		}
		fprintf(out, "%*s%s\n", HELP_COLUMN - width, "", spec->help);
	}
}

struct error *option_number(const char *value, uint64_t least, uint64_t most, uint64_t *ret)
{
	if (!parse_u64(value, ret) || *ret < least || *ret > most)
		return error_new("'%s' is not a whole number from %" PRIu64 " to %" PRIu64, value,
				 least, most);
	return NULL;
}

struct error *option_choice(const char *value, const char *const *choices, int *ret)
{
	AUTO_FREE char *copy = must_strdup(value);
	const char *word = text_trim(copy);
	AUTO_VECTOR byte_buffer all = { 0 };

	for (int i = 0; choices[i]; i++) {
		if (!strcasecmp(word, choices[i])) {
			*ret = i;
			return NULL;
		}
		buffer_printf(&all, "%s%s", i ? ", " : "", choices[i]);
	}
	return error_new("'%s' is not one of %s", value, buffer_string(&all));
}
