/*
 * syntax: parses the argument of -e. Reads no files, so it can't tell whether a name exists.
 *
 *     list   item,...
 *     item   event | {event,...}[:MODIFIERS] | <event,...>[:MODIFIERS]
 *     event  (NAME | SYSTEM:NAME | mem:ADDRESS[/LENGTH][:rwx]) [/term,.../] [:MODIFIERS]
 *     term   KEY[=VALUE]
 *
 * White space may surround each part, and a comma may end each list. The colon before modifiers
 * is optional after a slash or a bracket.
 */
#pragma once

#include "common/base/arena.h"
#include "common/base/error.h"
#include "common/base/vector.h"

#define LIST_HINT "prec --list shows the events that work here"

struct modifiers {
	bool user;	   /* u */
	bool kernel;	   /* k */
	uint8_t precise;   /* how many p */
	bool most_precise; /* P */
	bool reads_group;  /* S */
};

/* At most one of the two is set. */
struct rate {
	uint64_t frequency;
	uint64_t period;
};

struct term {
	const char *key;
	const char *value; /* NULL if there was no = */
};

typedef VECTOR(struct term) term_vector;

enum event_form {
	FORM_NAME,
	FORM_TRACEPOINT,
	FORM_BREAKPOINT,
};

struct typed_event {
	const char *text;	     /* without white space */
	const char *group_modifiers; /* as typed, or "" */
	/* Its name= term, or else `text`, with `group_modifiers` if another has the same. */
	const char *label;
	enum event_form form;
	const char *word;	/* an event, a PMU, or a tracepoint's system */
	const char *tracepoint; /* with FORM_TRACEPOINT */
	struct {
		uint64_t address;
		uint64_t length; /* or 0 */
		uint32_t access; /* HW_BREAKPOINT_R, _W and _X, or 0 */
	} breakpoint;
	bool has_slashes;
	term_vector terms;	    /* all but name=, period= and freq= */
	struct rate rate;	    /* from period= or freq= */
	struct modifiers modifiers; /* its group's included */
	bool joins_group;	    /* it is in the same group as the event before it */
};

/* A zeroed one is empty. Owns all the strings of its events. */
struct typed_events {
	struct arena arena;
	VECTOR(struct typed_event) events;
};

/* Appends the events of `list`. */
struct error *syntax_parse(const char *list, struct typed_events *typed);
void typed_events_free(struct typed_events *typed);

static inline bool modifiers_exclude_user(const struct modifiers *modifiers)
{
	return modifiers->kernel && !modifiers->user;
}

static inline bool modifiers_exclude_kernel(const struct modifiers *modifiers)
{
	return modifiers->user && !modifiers->kernel;
}
