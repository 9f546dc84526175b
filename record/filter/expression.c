#include "record/filter/expression.h"

#include <ctype.h>
#include <pwd.h>

#include "common/base/buffer.h"
#include "common/base/nearest_name.h"
#include "common/base/numbers.h"
#include "common/base/text.h"
#include "record/filter/cgroups.h"

enum {
	MOST_NESTING = 64,
};

struct parser {
	const char *text;
	const char *at;
	unsigned nesting;
	const string_vector *fields; /* a tracepoint's, in place of the terms; or NULL */
	struct filter_program *program;
};

static const struct term_name {
	const char *name;
	enum filter_term term;
	bool opposite;
} terms[] = {
	{ "pid", TERM_PID, false },	  { "tid", TERM_TID, false },
	{ "uid", TERM_UID, false },	  { "cpu", TERM_CPU, false },
	{ "comm", TERM_COMM, false },	  { "cgroup", TERM_CGROUP, false },
	{ "ip", TERM_IP, false },	  { "addr", TERM_ADDRESS, false },
	{ "period", TERM_PERIOD, false }, { "kernel", TERM_IN_KERNEL, false },
	{ "user", TERM_IN_KERNEL, true },
};

/* Each comes before any that it begins with. */
static const struct comparison {
	const char *sign;
	bool or_less;
	bool or_more;
	bool opposite;
} comparisons[] = {
	{ .sign = "==" },
	{ .sign = "!=", .opposite = true },
	{ .sign = "<=", .or_less = true },
	{ .sign = ">=", .or_more = true },
	{ .sign = "<", .or_more = true, .opposite = true },
	{ .sign = ">", .or_less = true, .opposite = true },
	{ .sign = "=" },
	{ .sign = "~" },
};

static struct error *fault_at(const struct parser *parser, const char *where, struct error *cause)
{
	AUTO(error_destroy_at) struct error *owned = cause;
	int column = text_column(parser->text, where), first_line = strcspn(owned->message, "\n");

	return error_new("bad filter at column %d: %.*s\n  %s\n  %*s%s", column, first_line,
			 owned->message, parser->text, column, "^", owned->message + first_line);
}

static const char *skip_space(struct parser *parser)
{
	return parser->at += strspn(parser->at, " ");
}

static bool take(struct parser *parser, const char *wanted)
{
	if (!text_starts_with(skip_space(parser), wanted))
		return false;
	parser->at += strlen(wanted);
	return true;
}

/* Redirects the exits of the tests from `first` on. */
static void redirect(struct filter_program *program, uint32_t first, uint16_t keep, uint16_t drop)
{
	for (struct filter_test *test = program->tests + first;
	     test < program->tests + program->count; test++) {
		uint16_t *exits[] = { &test->if_true, &test->if_false };

		for (size_t i = 0; i < ARRAY_SIZE(exits); i++)
			*exits[i] = *exits[i] == FILTER_KEEP   ? keep
				    : *exits[i] == FILTER_DROP ? drop
							       : *exits[i];
	}
}

/* NULL if there is none, or its quote is never closed. */
static char *take_value(struct parser *parser)
{
	const char *start = skip_space(parser);

	if (*start == '"' || *start == '\'') {
		const char *end = strchr(start + 1, *start);

		if (!end)
			return NULL;
		parser->at = end + 1;
		return must_strndup(start + 1, end - start - 1);
	}
	parser->at += strcspn(start, " ()&|,<>=!");
	return parser->at > start ? must_strndup(start, parser->at - start) : NULL;
}

/* The kernel cuts a thread's name, so the pattern is cut in the same way. */
static struct error *set_comm(const char *pattern, struct filter_test *test)
{
	size_t length = strcspn(pattern, "*?");

	if (pattern[length] && strcmp(pattern + length, "*"))
		return error_new("the only wildcard is a * at the end");
	memcpy(test->comm.bytes, pattern, MIN(length, LONGEST_COMM));
	memset(test->comm.mask, UINT8_MAX, MIN(length, LONGEST_COMM) + !pattern[length]);
	return NULL;
}

static struct error *set_value(const char *value, const struct comparison *comparison,
			       struct filter_test *test)
{
	uint64_t number;

	if (test->term == TERM_COMM)
		return set_comm(value, test);
	if (test->term == TERM_CGROUP) {
		TRY(cgroup_find(value, &number));
		test->cgroup = number;
		return NULL;
	}
	if (!parse_u64(value, &number)) {
		if (test->term != TERM_UID)
			return error_new("'%s' is not a whole number", value);
		const struct passwd *user = getpwnam(value);

		if (!user)
			return error_new("there is no user '%s'", value);
		number = user->pw_uid;
	}
	test->range.least = comparison->or_less ? 0 : number;
	test->range.most = comparison->or_more ? UINT64_MAX : number;
	return NULL;
}

static const struct comparison *take_comparison(struct parser *parser)
{
	for (size_t i = 0; i < ARRAY_SIZE(comparisons); i++)
		if (take(parser, comparisons[i].sign))
			return &comparisons[i];
	return parser->fields && !text_starts_with(parser->at, "&&") && take(parser, "&")
		       ? comparisons
		       : NULL;
}

static struct error *parse_comparison(struct parser *parser, struct filter_test *test,
				      bool *opposite)
{
	const char *sign = skip_space(parser);
	const struct comparison *comparison = take_comparison(parser);
	const char *start = skip_space(parser);
	AUTO_FREE char *value = take_value(parser);

	if (!comparison)
		return fault_at(parser, sign, error_new("expected one of == != < <= > >="));
	if (test->term >= NUMERIC_TERMS && (comparison->or_less || comparison->or_more))
		return fault_at(parser, sign, error_new("names are compared with == or !="));
	if (!value)
		return fault_at(parser, start,
				*start == '"' || *start == '\''
					? error_new("this quote is never closed")
					: error_new("expected a value"));
	struct error *error = parser->fields ? NULL : set_value(value, comparison, test);

	*opposite = comparison->opposite;
	return error ? fault_at(parser, start, error) : NULL;
}

static struct error *unknown_word(const struct parser *parser, const char *word)
{
	const char *kind = parser->fields ? "field" : "term";
	struct nearest_name nearest = { .typed = word };
	AUTO_VECTOR byte_buffer names = { 0 };

	for (size_t i = 0; i < (parser->fields ? parser->fields->count : ARRAY_SIZE(terms)); i++) {
		const char *name = parser->fields ? parser->fields->at[i] : terms[i].name;

		nearest_name_offer(&nearest, name);
		buffer_printf(&names, " %s", name);
	}
	AUTO_FREE char *meant = nearest.name;
	struct error *error =
		!*word	? error_new("expected a %s", kind)
		: meant ? error_new("there is no %s '%s'; did you mean %s?", kind, word, meant)
			: error_new("there is no %s '%s'", kind, word);

	return error_hint(error, "the %ss are:%s", kind, buffer_string(&names));
}

static const struct term_name *find_term(const struct parser *parser, const char *word)
{
	if (parser->fields) {
		vector_each(field, parser->fields)
			if (strlen(*field) == strcspn(word, ".") && text_starts_with(word, *field))
				return terms;
		return NULL;
	}
	for (size_t i = 0; i < ARRAY_SIZE(terms); i++)
		if (!strcasecmp(word, terms[i].name))
			return &terms[i];
	return NULL;
}

static struct error *parse_test(struct parser *parser)
{
	struct filter_program *program = parser->program;
	const char *start = skip_space(parser);

	while (isalnum((unsigned char)*parser->at) || *parser->at == '_' || *parser->at == '.')
		parser->at++;
	AUTO_FREE char *word = must_strndup(start, parser->at - start);
	const struct term_name *name = find_term(parser, word);

	if (!name)
		return fault_at(parser, start, unknown_word(parser, word));
	if (program->count == FILTER_MOST_TESTS)
		return fault_at(parser, start,
				error_new("there may be up to %d terms", FILTER_MOST_TESTS));
	struct filter_test test = { .term = name->term };
	bool opposite = name->opposite;

	if (name->term == TERM_IN_KERNEL)
		test.range.least = test.range.most = true;
	else
		TRY(parse_comparison(parser, &test, &opposite));
	test.if_true = opposite ? FILTER_DROP : FILTER_KEEP;
	test.if_false = opposite ? FILTER_KEEP : FILTER_DROP;
	program->tests[program->count++] = test;
	program->terms |= BIT(test.term);
	return NULL;
}

static struct error *parse_either(struct parser *parser);

static struct error *parse_single(struct parser *parser)
{
	uint32_t first = parser->program->count;
	const char *start = skip_space(parser);

	if (++parser->nesting > MOST_NESTING)
		return fault_at(parser, start, error_new("it is nested too deeply"));
	if (take(parser, "!")) {
		TRY(parse_single(parser));
		redirect(parser->program, first, FILTER_DROP, FILTER_KEEP);
	} else if (take(parser, "(")) {
		TRY(parse_either(parser));
		if (!take(parser, ")"))
			return fault_at(parser, parser->at, error_new("expected &&, || or )"));
	} else {
		TRY(parse_test(parser));
	}
	parser->nesting--;
	return NULL;
}

static struct error *parse_both(struct parser *parser)
{
	for (;;) {
		uint32_t first = parser->program->count;

		TRY(parse_single(parser));
		if (!take(parser, "&&") && (parser->fields || !take(parser, ",")))
			return NULL;
		redirect(parser->program, first, parser->program->count, FILTER_DROP);
	}
}

static struct error *parse_either(struct parser *parser)
{
	for (;;) {
		uint32_t first = parser->program->count;

		TRY(parse_both(parser));
		if (!take(parser, "||"))
			return NULL;
		redirect(parser->program, first, FILTER_KEEP, parser->program->count);
	}
}

static struct error *parse(const char *text, const string_vector *fields,
			   struct filter_program *program)
{
	AUTO_FREE char *line = must_strdup(text);
	struct parser parser = { .text = line, .at = line, .fields = fields, .program = program };

	for (char *at = line; *at; at++)
		*at = isspace((unsigned char)*at) ? ' ' : *at;
	redirect(program, 0, program->count, FILTER_DROP);
	TRY(parse_either(&parser));
	return *skip_space(&parser) ? fault_at(&parser, parser.at, error_new("expected && or ||"))
				    : NULL;
}

struct error *expression_add(const char *text, struct filter_program *program)
{
	return parse(text, NULL, program);
}

struct error *expression_check_fields(const char *text, const string_vector *fields)
{
	return parse(text, fields, &(struct filter_program){ 0 });
}
