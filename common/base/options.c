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

/* The table as getopt_long() takes it. The code of a flag's opposite is the flag's, negated. */
struct syntax {
	const struct option_table *table;
	byte_buffer letters;
	long_option_vector longs;
	string_vector opposites;
};

static void syntax_free(struct syntax *syntax)
{
	vector_free(&syntax->letters);
	vector_free(&syntax->longs);
	string_vector_free(&syntax->opposites);
}

static int argument_kind(const struct option_spec *spec)
{
	if (!spec->argument)
		return no_argument;
	return *spec->argument == '[' ? optional_argument : required_argument;
}

static void describe_option(struct syntax *syntax, const struct option_spec *spec, int code)
{
	/* So that it is refused for what it is, with a value or without. */
	int kind = spec->refusal ? optional_argument : argument_kind(spec);

	vector_push(&syntax->longs, { spec->name, kind, NULL, code });
	if (spec->letter)
		buffer_printf(&syntax->letters, "%c%s%s", spec->letter, kind ? ":" : "",
			      kind == optional_argument ? ":" : "");
	if (spec->apply || spec->keeps_text || spec->refusal)
		return;
	vector_push(&syntax->opposites, text_starts_with(spec->name, "no-")
						? must_strdup(spec->name + strlen("no-"))
						: must_format("no-%s", spec->name));
	vector_push(&syntax->longs, { vector_last(&syntax->opposites), no_argument, NULL, -code });
}

static struct syntax describe_to_getopt(const struct option_table *table)
{
	struct syntax syntax = { .table = table };

	buffer_printf(&syntax.letters, table->stop_at_operand ? "+:" : ":");
	for (size_t i = 0; i < table->count; i++)
		if (table->specs[i].name)
			describe_option(&syntax, &table->specs[i], FIRST_LONG_CODE + i);
	vector_push(&syntax.longs, { 0 });
	return syntax;
}

static const struct option_spec *spec_for(const struct option_table *table, int code)
{
	for (size_t i = 0; code && i < table->count; i++)
		if (code == table->specs[i].letter || abs(code) == (int)(FIRST_LONG_CODE + i))
			return &table->specs[i];
	return NULL;
}

/* NULL unless `typed` is the start of some options' names. */
static struct error *ambiguous_option(const struct syntax *syntax, const char *typed)
{
	AUTO_VECTOR byte_buffer names = { 0 };

	for (const struct option *option = syntax->longs.at; option->name; option++)
		if (text_starts_with(option->name, typed))
			buffer_printf(&names, "%s--%s", names.count ? ", " : "", option->name);
	return names.count ? error_new("--%s could be any of %s", typed, buffer_string(&names))
			   : NULL;
}

static bool is_negative(const char *name)
{
	return !strncasecmp(name, "no", 2) || !strncasecmp(name, "un", 2);
}

/* Only for a slip of the fingers: --all-user is not --all-cpus, nor --on-cpu --off-cpu. */
static char *option_meant(const struct syntax *syntax, const char *typed)
{
	struct nearest_name nearest = { .typed = typed, .most_edits = 1 + strlen(typed) / 10 };

	for (const struct option *option = syntax->longs.at; option->name; option++)
		if (spec_for(syntax->table, option->val)->help &&
		    is_negative(option->name) == is_negative(typed))
			nearest_name_offer(&nearest, option->name);
	return nearest.name;
}

static struct error *unknown_option(const struct syntax *syntax, const char *word)
{
	if (spec_for(syntax->table, optopt))
		return error_new("%.*s takes no value", (int)strcspn(word, "="), word);
	if (optopt)
		return error_new("there is no option -%c", optopt);
	AUTO_FREE char *typed = must_strndup(word + 2, strcspn(word + 2, "="));

	TRY(ambiguous_option(syntax, typed));
	AUTO_FREE char *meant = option_meant(syntax, typed);

	if (meant)
		return error_new("there is no option --%s; did you mean --%s?", typed, meant);
	return error_new("there is no option --%s", typed);
}

/* Whether the text after a letter is more letters, as in -gn or -gs sym, but not in -gcallers. */
static bool is_more_letters(const struct option_table *table, const char *rest)
{
	for (; *rest; rest++) {
		const struct option_spec *spec = spec_for(table, *rest);

		if (!spec || spec->refusal || (spec->argument && rest[1]))
			return false;
	}
	return true;
}

/* Moves getopt to the word that it is to read next. */
static const char *find_value(const struct option_table *table, int code, char **argv,
			      const void *options)
{
	const struct option_spec *spec = spec_for(table, code);

	if (!spec->is_value)
		return optarg;
	if (!optarg && argv[optind] && *argv[optind] != '-' &&
	    spec->is_value(options, argv[optind]))
		return argv[optind++];
	if (!optarg || code != spec->letter || spec->is_value(options, optarg) ||
	    !is_more_letters(table, optarg))
		return optarg;
	argv[--optind] = optarg - 1;
	*argv[optind] = '-';
	return NULL;
}

static struct error *apply_option(const struct option_spec *spec, int code, const char *value,
				  void *options)
{
	AUTO_FREE char *typed =
		code == spec->letter ? must_format("-%c", code) : must_format("--%s", spec->name);

	if (spec->refusal)
		return error_new("perf's %s%s%s is not supported\n%s", typed,
				 code == spec->letter ? " or --" : "",
				 code == spec->letter ? spec->name : "", spec->refusal);
	if (spec->apply)
		return error_context(spec->apply(options, value), "%s", typed);
	if (spec->keeps_text)
		*(const char **)((char *)options + spec->offset) = value ?: "";
	else
		*((bool *)options + spec->offset) = code > 0;
	return NULL;
}

struct error *options_parse(const struct option_table *table, int argc, char **argv, void *options,
			    int *first_operand)
{
	AUTO(syntax_free) struct syntax syntax = describe_to_getopt(table);
	const char *letters = buffer_string(&syntax.letters);
	int code;

	optind = 0;
	while ((code = getopt_long(argc, argv, letters, syntax.longs.at, NULL)) != -1) {
		const struct option_spec *spec = spec_for(table, code);

		if (code == ':')
			return error_new("%s needs a value", argv[optind - 1]);
		if (!spec)
			return error_hint(unknown_option(&syntax, argv[optind - 1]),
					  "--help lists the options");
		TRY(apply_option(spec, code, find_value(table, code, argv, options), options));
	}
	*first_operand = optind;
	return NULL;
}

struct error *option_ignore(void *options, const char *value)
{
	(void)options;
	(void)value;
	return NULL;
}

void options_print_help(const struct option_table *table, FILE *out)
{
	for (const struct option_spec *spec = table->specs; spec < table->specs + table->count;
	     spec++) {
		if (!spec->help)
			continue;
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
