/* text: the views as plain text. They only print; the figures are the models'. */
#pragma once

#include "report/annotate/annotation.h"
#include "report/hist/hist.h"
#include "report/types/type_report.h"

/* For --header. */
void text_print_header(const struct report *report, FILE *out);
/* Each event's source and sample count, and what was lost. */
void text_print_totals(const struct report *report, FILE *out);
void text_print_hist(const struct hist *hist, FILE *out);
void text_print_types(const struct type_report *types, FILE *out);
void text_print_annotations(struct annotator *annotator, FILE *out);

/* The lines " event[0] = mem-loads (timer)". `events` NULL means all. */
void text_print_event_list(const struct report *report, const u32_vector *events, FILE *out);
/* Prints `text`, and then spaces up to `width` columns. */
void text_print_padded(const char *text, size_t width, FILE *out);
/* The first path at which the binary was seen, printable. */
const char *text_binary_path(struct report *report, uint32_t binary);
