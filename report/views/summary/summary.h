/* summary: what was recorded, and the few findings that matter, in plain sentences. */
#pragma once

#include "report/views/advice/advice.h"
#include "report/views/comparison/comparison.h"

enum finding_kind {
	FINDING_GROWTH,
	FINDING_CONTENTION,
	FINDING_MEMBER,
	FINDING_FUNCTION,
	FINDING_WAIT,
};

/* Strings are printable. Those that name something may be NULL; `text` spells them the same. */
struct finding {
	enum finding_kind kind;
	double percent;
	bool is_gain; /* `percent` is of the run, and so the most that a fix could gain */
	char *text;
	char *remedy; /* or NULL */
	bool has_advice;
	const char *type;
	const char *member;
	const char *function;
	const char *file;
	uint32_t line;
};

struct summary {
	struct workspace *workspace;
	const struct comparison *comparison; /* NULL without --diff */
	const struct advice *advice;
	char *programs;	       /* "make, cc1 and 3 more" */
	char *occasion;	       /* when, and on what */
	string_vector filters; /* sentences */
	VECTOR(struct finding) findings;
	KEY_SET(const char *) contended; /* the members that those name */
};

/* "the run", or "page-faults". */
const char *summary_whole(const struct workspace *workspace, size_t metric);

void summary_describe_recording(struct summary *summary, const char *subject);
/* Each adds its few largest findings, but for what those before it explain better. */
void summary_find_growth(struct summary *summary, struct comparison *comparison);
void summary_find_contention(struct summary *summary);
void summary_find_members(struct summary *summary);
void summary_find_functions(struct summary *summary);
void summary_find_waits(struct summary *summary);
