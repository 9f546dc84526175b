/*
 * document: a view as lines of text, each knowing what it stands for. Printing them gives the text
 * view and the browser scrolls through them, so the two can't disagree. A zeroed one is empty.
 */
#pragma once

#include "report/output/figures.h"

enum link_kind {
	LINK_NONE,
	LINK_FUNCTION,
	LINK_MEMBER, /* or a whole type */
};

/* Where Enter leads from a line in the browser. */
struct document_link {
	enum link_kind kind;
	const char *name;  /* as reports show it: "walk", "struct node.next" or "struct node" */
	uint64_t address;  /* of an instruction of the function; 0 for its hottest */
	uint32_t function; /* its id plus one, as several binaries may have the name; or 0 */
};

struct document_line {
	const char *text;
	double heat;	     /* the sort event's percentage, or 0 */
	uint64_t identity;   /* the same for the same line after a refresh; or 0 */
	const void *subject; /* the part of the view's model that it shows; or NULL */
	const void *section; /* the part that its heading is about; or NULL */
	struct document_link link;
	uint32_t fold_length; /* how many of the lines after it are inside it */
	bool is_heading;
};

struct document {
	FILE *out; /* where document_flush() prints; NULL in the browser */
	struct arena strings;
	VECTOR(struct document_line) lines;
	byte_buffer pending; /* the line being put together */
};

void document_free(struct document *document);
/* Finishes the pending line with this text. The result lasts until the next line. */
PRINTF_LIKE(2)
struct document_line *document_line(struct document *document, const char *format, ...);
/* Gives the last line a link, whose name is copied. */
void document_link(struct document *document, struct document_link link);
/* Unless in the browser, prints the lines so far and drops them, so that they need little memory.
 */
void document_flush(struct document *document);
/* The same with the pending line as the last, which is much the quickest way to print one. */
void document_flush_line(struct document *document);
uint64_t identity_of(uint64_t outer, const char *name);

/* These append lines. Where `events` is NULL, all events are meant. */
void document_add_header(struct document *document, const struct workspace *workspace);
/* Each event's source and sample count, and what was lost. */
void document_add_totals(struct document *document, const struct workspace *workspace);
/* The command's times and memory. False if they are not known. */
bool document_add_usage(struct document *document, const struct workspace *workspace);
/* The lines " event[0] = mem-loads (timer)". */
void document_add_event_list(struct document *document, const struct workspace *workspace,
			     const u32_vector *events);
/* Each line of `text` behind a "#". Takes `text`, which may be NULL. */
void document_add_remark(struct document *document, char *text);
/* See miss_notes_list(). */
void document_add_miss_notes(struct document *document, const struct workspace *workspace,
			     bool of_types);

/* These append to the pending line: the columns of figures, their titles, or as much blank. */
void document_put_figures(struct document *document, const struct workspace *workspace,
			  const u32_vector *events, struct shares shares);
void document_put_titles(struct document *document, const struct workspace *workspace,
			 const u32_vector *events);
void document_put_blank(struct document *document, const struct workspace *workspace,
			const u32_vector *events);
