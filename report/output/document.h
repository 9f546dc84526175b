/*
 * document: a view as lines of text, each knowing what it stands for. Printing them gives the text
 * view and the browser scrolls through them, so the two can't disagree. A zeroed one is empty.
 */
#pragma once

#include "report/views/annotation/annotation.h"
#include "report/views/members/type_report.h"

struct document_line {
	const char *text;
	double heat;	     /* the sort event's percentage, or 0 */
	uint64_t identity;   /* the same for the same line after a refresh; or 0 */
	const void *subject; /* a member_node or an annotated_instruction; or NULL */
	const struct type_entry *type;
	uint32_t fold_length; /* how many of the lines after it are inside it */
	bool is_heading;
};

struct document {
	struct arena strings;
	VECTOR(struct document_line) lines;
	byte_buffer pending; /* the line being put together */
};

void document_free(struct document *document);
/* Finishes the pending line with this text. The result lasts until the next line. */
PRINTF_LIKE(2)
struct document_line *document_line(struct document *document, const char *format, ...);
void document_print(const struct document *document, FILE *out);
uint64_t identity_of(uint64_t outer, const char *name);

/* Each of these appends. */
/* For --header. */
void document_add_header(struct document *document, const struct workspace *workspace);
/* Each event's source and sample count, and what was lost. */
void document_add_totals(struct document *document, const struct workspace *workspace);
/* The lines " event[0] = mem-loads (timer)". `events` NULL means all. */
void document_add_event_list(struct document *document, const struct workspace *workspace,
			     const u32_vector *events);
void document_add_types(struct document *document, const struct type_report *types);
void document_add_annotation(struct document *document, struct workspace *workspace,
			     const struct annotation *annotation);

/* The first path at which the binary was seen, printable. */
const char *shown_binary_path(struct workspace *workspace, uint32_t binary);
