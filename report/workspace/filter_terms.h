/* filter_terms: what each name and number in the filters comes to, once the samples are loaded. */
#pragma once

#include "report/workspace/workspace.h"

/* Seeks each symbol that no sampled function has among aliases and inlined functions. */
void filter_terms_resolve(struct workspace *workspace);
/*
 * Adds a note for each term that matches nothing, or else one if together they leave no samples.
 * `base` is the other side of a comparison, or NULL.
 */
void filter_terms_explain(struct workspace *workspace, struct workspace *base);
