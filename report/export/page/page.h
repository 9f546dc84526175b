/*
 * page: the whole report as one HTML file that needs no other, and no network. It holds the JSON of
 * each view that has a script to draw that; no name is ever written as markup.
 */
#pragma once

#include "report/views/view.h"

void page_print(struct view_set *set, FILE *out);
