/*
 * html: the whole report as one page that needs no other file and no network. The page holds the
 * views' JSON, and its scripts draw that; no name is ever written as markup.
 */
#pragma once

#include "report/workspace/workspace.h"

void html_print(struct workspace *workspace, FILE *out);
