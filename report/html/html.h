/*
 * html: the whole report as one page that needs no other file and no network. The page holds the
 * views' JSON, and its scripts draw that; no name is ever written as markup.
 */
#pragma once

#include <json-c/json.h>

#include "report/report.h"

/* Takes `findings`, an object that may have the members contention, advice, diff and gates. */
void html_print(struct report *report, json_object *findings, FILE *out);
