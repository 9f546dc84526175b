#include "record/events/syntax.h"

#include <ctype.h>
#include <linux/hw_breakpoint.h>

#include "common/base/numbers.h"
#include "common/base/text.h"
#include "common/model/event_names.h"

#define MODIFIER_LETTERS "uUkKpPS"
#define ACCESS_LETTERS "rRwWxX"

struct parser {
	const char *text;
	const char *at;
	struct typed_events *typed;
};

static struct error *error_at(const struct parser *parser, const char *where, const char *cause)
{
	int column = text_column(parser->text, where);

	return error_new("bad event syntax at column %d: %s\n  %s\n  %*s", column, cause,
			 parser->text, column, "^");
}

/* The next character that isn't white space, which the parser then stands on. */
static char peek(struct parser *parser)
{
	while (isspace((unsigned char)*parser->at))
		parser->at++;
	return *parser->at;
}

static bool take(struct parser *parser, char wanted)
{
	if (peek(parser) != wanted)
		return false;
	parser->at++;
	return true;
}

/* "" if no word is next. */
static const char *take_word(struct parser *parser)
{
	size_t length = 0;

	peek(parser);
	for (const char *at = parser->at;
	     isalnum((unsigned char)*at) || (*at && strchr("_-.", *at)); at++)
		length++;
	parser->at += length;
	return arena_strndup(&parser->typed->arena, parser->at - length, length);
}

static bool is_made_of(const char *word, const char *letters)
{
	return *word && !word[strspn(word, letters)];
}

static struct error *parse_modifiers(struct parser *parser, struct modifiers *modifiers)
{
	if (!isalnum((unsigned char)peek(parser)))
		return error_at(parser, parser->at, "expected modifiers, such as u");
	for (; isalnum((unsigned char)*parser->at); parser->at++) {
		char letter = *parser->at;

		if (!strchr(MODIFIER_LETTERS, letter)) {
			AUTO_FREE char *cause = must_format("unknown modifier '%c'", letter);

			return error_hint(error_at(parser, parser->at, cause),
					  "the modifiers are u, k, p, pp, ppp, P and S");
		}
		modifiers->user |= tolower(letter) == 'u';
		modifiers->kernel |= tolower(letter) == 'k';
		modifiers->precise += letter == 'p';
		modifiers->most_precise |= letter == 'P';
		modifiers->reads_group |= letter == 'S';
		if (modifiers->precise > 3)
			return error_at(parser, parser->at, "ppp is the highest precision");
	}
	return NULL;
}

/* After a closing slash or bracket. */
static struct error *parse_trailing_modifiers(struct parser *parser, struct modifiers *modifiers)
{
	if (take(parser, ':') || isalnum((unsigned char)*parser->at))
		return parse_modifiers(parser, modifiers);
	return NULL;
}

static struct error *parse_value(struct parser *parser, const char **ret)
{
	char quote = peek(parser);
	const char *start = parser->at;

	if (quote == '\'' || quote == '"') {
		const char *end = strchr(start + 1, quote);

		if (!end)
			return error_at(parser, start, "this quote is never closed");
		*ret = arena_strndup(&parser->typed->arena, start + 1, end - start - 1);
		parser->at = end + 1;
	} else {
		parser->at += strcspn(start, ",/ \t\n");
		*ret = arena_strndup(&parser->typed->arena, start, parser->at - start);
	}
	return **ret ? NULL : error_at(parser, start, "expected a value");
}

static struct error *parse_term(struct parser *parser, struct typed_event *event)
{
	const char *start = parser->at;
	struct term term = { .key = take_word(parser) };
	bool is_period = !strcasecmp(term.key, "period");
	uint64_t number;

	if (!*term.key)
		return error_at(parser, parser->at, "expected a term, such as event=0x3c");
	if (take(parser, '='))
		TRY(parse_value(parser, &term.value));

	if (!strcasecmp(term.key, "name")) {
		if (!term.value)
			return error_at(parser, parser->at, "expected = and a name");
		event->label = term.value;
	} else if (is_period || !strcasecmp(term.key, "freq")) {
		if (!term.value || !parse_u64(term.value, &number) || !number || number > INT64_MAX)
			return error_at(parser, start, "this needs a number from 1 to 2^63 - 1");
		if (event->rate.period || event->rate.frequency)
			return error_at(parser, start, "an event takes only one period= or freq=");
		*(is_period ? &event->rate.period : &event->rate.frequency) = number;
	} else {
		vector_push(&event->terms, term);
	}
	return NULL;
}

static struct error *parse_terms(struct parser *parser, struct typed_event *event)
{
	const char *opening = parser->at - 1;

	event->has_slashes = true;
	while (!take(parser, '/')) {
		if (!*parser->at)
			return error_at(parser, opening, "this '/' is never closed");
		TRY(parse_term(parser, event));
		if (!take(parser, ',') && *parser->at && *parser->at != '/')
			return error_at(parser, parser->at, "expected ',' or '/'");
	}
	return NULL;
}

static struct error *parse_number(struct parser *parser, const char *cause, uint64_t *ret)
{
	peek(parser);
	const char *start = parser->at;

	return parse_u64(take_word(parser), ret) ? NULL : error_at(parser, start, cause);
}

static struct error *parse_breakpoint(struct parser *parser, struct typed_event *event)
{
	event->form = FORM_BREAKPOINT;
	TRY(parse_number(parser, "expected an address, such as 0x601040",
			 &event->breakpoint.address));

	struct parser ahead = *parser;

	if (take(&ahead, '/') && isdigit((unsigned char)peek(&ahead))) {
		*parser = ahead;
		TRY(parse_number(parser, "expected a length", &event->breakpoint.length));
		if (!event->breakpoint.length)
			return error_at(parser, ahead.at, "a length can't be 0");
	}
	ahead = *parser;
	const char *access = take(&ahead, ':') ? take_word(&ahead) : "";

	if (is_made_of(access, ACCESS_LETTERS)) {
		*parser = ahead;
		event->breakpoint.access = (strpbrk(access, "rR") ? HW_BREAKPOINT_R : 0) |
					   (strpbrk(access, "wW") ? HW_BREAKPOINT_W : 0) |
					   (strpbrk(access, "xX") ? HW_BREAKPOINT_X : 0);
	} else if (*access && !is_made_of(access, MODIFIER_LETTERS)) {
		return error_at(parser, ahead.at - strlen(access), "expected r, w, rw or x");
	}
	return NULL;
}

static bool is_built_in(const char *name)
{
	struct generic_event generic;

	return names_find_generic(name, &generic) || names_parse_raw(name, &generic.config) ||
	       names_memory_role(name) != ROLE_PLAIN;
}

/* In A:B, B is a tracepoint unless A is known to be an event or B reads as its last modifiers. */
static void take_tracepoint(struct parser *parser, struct typed_event *event)
{
	struct parser ahead = *parser;

	if (is_built_in(event->word) || !take(&ahead, ':'))
		return;
	const char *name = take_word(&ahead);

	if (!*name || (is_made_of(name, MODIFIER_LETTERS) && peek(&ahead) != ':'))
		return;
	event->form = FORM_TRACEPOINT;
	event->tracepoint = name;
	*parser = ahead;
}

static const char *text_since(struct parser *parser, const char *start)
{
	char *text = arena_alloc(&parser->typed->arena, parser->at - start + 1), *end = text;

	for (; start < parser->at; start++)
		if (!isspace((unsigned char)*start))
			*end++ = *start;
	return text;
}

static struct error *parse_event(struct parser *parser, bool joins_group)
{
	const char *start = parser->at;
	struct typed_event *event =
		vector_push(&parser->typed->events,
			    { .text = "", .group_modifiers = "", .joins_group = joins_group });

	event->word = take_word(parser);
	if (!*event->word)
		return error_at(parser, parser->at, "expected an event");
	if (!strcasecmp(event->word, "mem") && take(parser, ':'))
		TRY(parse_breakpoint(parser, event));
	else
		take_tracepoint(parser, event);

	if (take(parser, '/')) {
		TRY(parse_terms(parser, event));
		TRY(parse_trailing_modifiers(parser, &event->modifiers));
	} else if (take(parser, ':')) {
		TRY(parse_modifiers(parser, &event->modifiers));
	}
	event->text = text_since(parser, start);
	event->label = event->label ?: event->text;
	return NULL;
}

static void add_group_modifiers(struct modifiers *own, const struct modifiers *group)
{
	own->user |= group->user;
	own->kernel |= group->kernel;
	own->reads_group |= group->reads_group;
	if (!own->precise && !own->most_precise) {
		own->precise = group->precise;
		own->most_precise = group->most_precise;
	}
}

static struct error *parse_group(struct parser *parser, char closing)
{
	const char *opening = parser->at - 1;
	size_t first = parser->typed->events.count;
	struct modifiers modifiers = { 0 };

	do {
		if (!peek(parser))
			return error_at(parser, opening, "this group is never closed");
		if (strchr("{<", *parser->at))
			return error_at(parser, parser->at, "a group can't hold another group");
		TRY(parse_event(parser, parser->typed->events.count > first));
		if (!take(parser, ',') && *parser->at && *parser->at != closing)
			return error_at(parser, parser->at,
					closing == '}' ? "expected ',' or '}'"
						       : "expected ',' or '>'");
	} while (!take(parser, closing));

	const char *after = parser->at;

	TRY(parse_trailing_modifiers(parser, &modifiers));
	const char *letters = text_since(parser, after);

	for (size_t i = first; i < parser->typed->events.count; i++) {
		add_group_modifiers(&parser->typed->events.at[i].modifiers, &modifiers);
		parser->typed->events.at[i].group_modifiers = letters + (*letters == ':');
	}
	return NULL;
}

static bool has_namesake(const struct typed_events *typed, const struct typed_event *event)
{
	vector_each(other, &typed->events)
		if (other != event && !strcasecmp(other->text, event->text))
			return true;
	return false;
}

/* As in {cycles}:u,{cycles}:k. */
static void tell_namesakes_apart(struct typed_events *typed)
{
	vector_each(event, &typed->events)
		if (event->label == event->text && *event->group_modifiers &&
		    has_namesake(typed, event))
			event->label = arena_format(&typed->arena, "%s:%s", event->text,
						    event->group_modifiers);
}

struct error *syntax_parse(const char *list, struct typed_events *typed)
{
	struct parser parser = { .text = list, .at = list, .typed = typed };

	do {
		if (take(&parser, '{'))
			TRY(parse_group(&parser, '}'));
		else if (take(&parser, '<'))
			TRY(parse_group(&parser, '>'));
		else
			TRY(parse_event(&parser, false));
		if (!take(&parser, ',') && *parser.at)
			return error_at(&parser, parser.at, "expected ',' or the end of the list");
	} while (peek(&parser));
	tell_namesakes_apart(typed);
	return NULL;
}

void typed_events_free(struct typed_events *typed)
{
	vector_each(event, &typed->events)
		vector_free(&event->terms);
	vector_free(&typed->events);
	arena_free(&typed->arena);
}
