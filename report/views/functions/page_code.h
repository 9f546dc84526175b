/* page_code: the warm source lines and instructions of a function, for the page. */
#pragma once

#include "report/output/json.h"
#include "report/views/annotation/annotation.h"

/* A percentage of the run, by which code gets the room that there is. */
double page_code_claim(const struct workspace *workspace, const struct cost *costs);
/* NULL if its code can't be read. */
json_object *page_code(struct annotator *annotator, uint32_t function);
/* The label of what the cell accessed, with its caller's answer in a routine such as memcmp; or
 * NULL. */
const char *sampled_member(struct workspace *workspace, const struct cell_key *cell);
