/* search: looks for the order, and the split, that the cost model finds best. */
#pragma once

#include "report/views/advice/cost_model.h"
#include "report/views/advice/separation.h"

struct layout_search {
	const struct type_usage *usage;
	struct cost_model *model;
	const struct arrangement *declared;  /* with its bonds, and its groups */
	const struct separation *separation; /* NULL to leave threads out of account */
};

/* These replace `best`, and leave it with no parts if they find nothing safe. */
void search_order(const struct layout_search *search, struct new_layout *best);
/* Each further part must save `least` more than `order` does, and a good share of what is left. */
void search_split(const struct layout_search *search, const struct new_layout *order, double least,
		  struct new_layout *best);

/* Reorders `members`, a copy of some of the declared ones, for the visit `lead` above all. */
void search_arrange(const struct layout_search *search, struct arrangement *members, size_t lead,
		    struct arrangement *to);
/* May align members to lines; see separation_enforce(). */
bool search_is_safe(const struct layout_search *search, struct arrangement *arrangement);
