#include "report/recovery/containers.h"

#include "report/recovery/analysis.h"
#include "report/recovery/owners.h"

enum {
	MOST_ROOTS = 24
};

/* A breadth-first search back through phi nodes, indexes, buckets and links. */
struct search {
	struct analysis *analysis;
	const char *via;
	uint32_t roots[MOST_ROOTS];
	size_t count;
	/* What all the loads of that member agree on. */
	const char *extended;
	uint8_t argument;
	bool has_failed;
};

static void add_root(struct search *search, struct value value)
{
	for (size_t i = 0; i < search->count; i++)
		if (search->roots[i] == value.root)
			return;
	if (search->count == MOST_ROOTS)
		search->has_failed = true;
	else if (value.root != ROOT_ZERO)
		search->roots[search->count++] = value.root;
}

/* The operand of a sum that is the pointer. */
static struct value base_of(struct analysis *analysis, const struct root *sum)
{
	struct fact_set facts = { 0 };

	solver_facts(analysis, sum->a, sum->key.place, &facts);
	return facts.count ? sum->a : sum->b;
}

/* As `container_argument`. */
static uint8_t argument_of(struct analysis *analysis, struct value address)
{
	const struct register_list *arguments = &analysis->convention->arguments;

	if (root_of(analysis, address)->kind == ROOT_IS_SUM)
		address = base_of(analysis, root_of(analysis, address));
	for (uint8_t i = 0; analysis->blocks.main_entrance != NO_ID && i < arguments->count; i++)
		if (exit_state(analysis, analysis->blocks.main_entrance)[arguments->at[i]].root ==
		    address.root)
			return i + 1;
	return 0;
}

static void visit_load(struct search *search, const struct root *load)
{
	struct analysis *analysis = search->analysis;
	struct fact_set facts = { 0 };
	struct reading container;

	solver_facts(analysis, load->a, load->key.place, &facts);
	if (fact_set_choose(&facts, (struct access_shape){ .size = 8 }, &container) !=
	    CHOICE_MADE) {
		search->has_failed = true;
	} else if (container.via == search->via) {
		add_root(search, load->a);
	} else {
		const char *extended = owners_extend(analysis->context, search->via, &container);
		uint8_t argument = extended == search->via ? argument_of(analysis, load->a) : 0;

		search->has_failed |= search->extended && (extended != search->extended ||
							   argument != search->argument);
		search->extended = extended;
		search->argument = argument;
	}
}

/* False unless it is a phi node, a choice or a sum. */
static bool add_operands(struct search *search, const struct root *root)
{
	struct analysis *analysis = search->analysis;

	switch (root->kind) {
	case ROOT_IS_JOIN:
		vector_each(from, &analysis->blocks.at[root->block].predecessors)
			if (analysis->blocks.at[*from].rank != NO_ID)
				add_root(search, exit_state(analysis, *from)[root->key.location]);
		return true;
	case ROOT_IS_CHOICE:
	case ROOT_IS_SUM:
		add_root(search, root->a);
		add_root(search, root->b);
		return true;
	default:
		return false;
	}
}

static void visit(struct search *search, const struct root *root)
{
	if (root->kind == ROOT_IS_LOAD)
		visit_load(search, root);
	else if (root->kind == ROOT_IS_SUM)
		add_root(search, base_of(search->analysis, root));
	else if (!add_operands(search, root))
		search->has_failed = true;
}

bool containers_may_be_argument(struct analysis *analysis, struct value address)
{
	struct search search = { .analysis = analysis };

	/* Hand-written code has no prototype, and does what compilers don't. */
	if (!analysis->function.placements.count)
		return true;
	add_root(&search, address);
	for (size_t i = 0; i < search.count; i++) {
		struct value value = { search.roots[i], 0 };
		const struct root *root = root_of(analysis, value);

		if (!root->narrow && !add_operands(&search, root) && argument_of(analysis, value))
			return true;
	}
	return false;
}

void containers_trace(struct analysis *analysis, struct value address,
		      struct recovered_access *found)
{
	struct search search = { .analysis = analysis, .via = found->reading.via };

	/* A scalar's label stays short, and names just one member. */
	if (!search.via ||
	    !(type_is_aggregate(found->reading.spot.type) || owners_is_private(search.via)))
		return;
	add_root(&search, address);
	for (size_t i = 0; i < search.count && !search.has_failed; i++)
		visit(&search, &analysis->values.roots.at[search.roots[i]]);
	if (search.has_failed || !search.extended)
		return;
	found->reading.via = search.extended;
	found->container_argument = search.argument;
}
