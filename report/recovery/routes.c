#include "report/recovery/routes.h"

#include "report/recovery/analysis.h"

enum {
	MOST_INSTRUCTIONS_BACK = 512,
	MOST_PHIS_BACK = 3,
	MOST_ROOTS = 48,
};

/* The roots that an address is computed from, breadth first. */
struct ancestry {
	const struct analysis *analysis;
	struct value address;
	uint32_t roots[MOST_ROOTS];
	size_t count;
	bool has_load; /* from the object at `address` itself */
	bool has_step; /* a phi node that adds a constant to itself */
	bool has_other;
};

static uint32_t common_dominator(const struct analysis *analysis, uint32_t a, uint32_t b)
{
	while (a != b && a != NO_ID && b != NO_ID) {
		if (analysis->blocks.at[a].rank > analysis->blocks.at[b].rank)
			a = analysis->dominators[a];
		else
			b = analysis->dominators[b];
	}
	return a == b ? a : NO_ID;
}

/* One pass in reverse postorder, over the forward edges: exact unless a loop has two entries. */
static void find_dominators(struct analysis *analysis)
{
	const struct block *blocks = analysis->blocks.at;

	analysis->dominators = must_realloc(NULL, analysis->blocks.count, sizeof(uint32_t));
	memset(analysis->dominators, 0xff, analysis->blocks.count * sizeof(uint32_t));
	vector_each(id, &analysis->blocks.order) {
		uint32_t *own = &analysis->dominators[*id];
		size_t seen = 0;

		vector_each(from, &blocks[*id].predecessors)
			if (blocks[*from].rank < blocks[*id].rank)
				*own = seen++ ? common_dominator(analysis, *own, *from) : *from;
	}
}

/*
 * Sees through a choice between two members, as in c ? &p->left : &p->right; and with `is_indexed`,
 * through a pointer that steps along p->items.
 */
static struct value unforked(const struct analysis *analysis, struct value address, bool is_indexed)
{
	const struct root *root = root_of(analysis, address);
	struct value common = { 0 };

	if (root->kind == ROOT_IS_CHOICE && root->a.root == root->b.root)
		return root->a;
	if (root->kind != ROOT_IS_JOIN)
		return address;
	vector_each(from, &analysis->blocks.at[root->block].predecessors) {
		struct value value = exit_state(analysis, *from)[root->key.location];

		if (is_indexed && value.root == address.root)
			continue;
		if (common.root && common.root != value.root)
			return address;
		common = value;
	}
	return common.root ? common : address;
}

/* Each base + index makes a root of its own, and p->items[i] is in the object at p. */
static bool is_same_object(const struct analysis *analysis, struct value earlier,
			   struct value later)
{
	const struct root *a = root_of(analysis, earlier), *b = root_of(analysis, later);

	if (a == b || b->kind != ROOT_IS_SUM)
		return a == b;
	if (a->kind == ROOT_IS_SUM && a->a.root == b->a.root && a->b.root == b->b.root)
		return true;
	return earlier.root >= FIXED_ROOTS &&
	       (earlier.root == b->a.root || earlier.root == b->b.root);
}

static bool accesses_object(const struct analysis *analysis, uint32_t index, struct value address)
{
	const struct effects *effects = &analysis->effects[index];

	for (size_t i = 0; i < effects->access_count; i++)
		if (access_is_explicit(&effects->accesses[i]) &&
		    is_same_object(analysis, analysis->values.at[index].addresses[i], address))
			return true;
	return false;
}

/* The back edge, if there is one. */
static uint32_t last_predecessor(const struct analysis *analysis, uint32_t block)
{
	const struct block *blocks = analysis->blocks.at;
	uint32_t last = NO_ID;

	vector_each(from, &blocks[block].predecessors)
		if (blocks[*from].rank != NO_ID &&
		    (last == NO_ID || blocks[*from].rank > blocks[last].rank))
			last = *from;
	return last;
}

/*
 * The earliest access to the same object on every path to this one. It follows phi nodes, since a
 * rotated loop reads p->key at the end of one turn, and p->next at the start of the next.
 */
static uint32_t first_access(const struct analysis *analysis, uint32_t index, struct value address)
{
	uint32_t block = analysis->blocks.of_instruction[index], first = index, at = index;

	for (size_t steps = 0, phis = 0; steps < MOST_INSTRUCTIONS_BACK; steps++) {
		if (at > analysis->blocks.at[block].first) {
			first = accesses_object(analysis, --at, address) ? at : first;
			continue;
		}
		const struct root *root = root_of(analysis, address);

		if (root->kind == ROOT_IS_JOIN && root->block == block) {
			block = last_predecessor(analysis, block);
			if (block == NO_ID || phis++ == MOST_PHIS_BACK)
				break;
			address = exit_state(analysis, block)[root->key.location];
			if (!address.root || root_of(analysis, address) == root)
				break;
		} else {
			bool is_born_here = root->kind != ROOT_IS_SUM && root->block == block;

			block = analysis->dominators[block];
			if (is_born_here || block == NO_ID)
				break;
		}
		at = analysis->blocks.at[block].end;
	}
	return first;
}

static void add_ancestor(struct ancestry *ancestry, struct value value)
{
	for (size_t i = 0; i < ancestry->count; i++)
		if (ancestry->roots[i] == value.root)
			return;
	if (value.root >= FIXED_ROOTS && ancestry->count < MOST_ROOTS)
		ancestry->roots[ancestry->count++] = value.root;
}

static void add_load(struct ancestry *ancestry, struct value address)
{
	address = unforked(ancestry->analysis, address, false);
	const struct root *root = root_of(ancestry->analysis, address);

	ancestry->has_load |= is_same_object(ancestry->analysis, address, ancestry->address);
	/* The start of an array may be read again on each turn, from a pointer that stays. */
	ancestry->has_other |= root->kind == ROOT_IS_SUM || root->kind == ROOT_IS_JOIN;
	add_ancestor(ancestry, address);
}

/* For a root that doesn't name its operands, such as a 32-bit load or a shift. */
static void add_operands(struct ancestry *ancestry, uint32_t index)
{
	const struct effects *effects = &ancestry->analysis->effects[index];
	const struct instruction_values *values = &ancestry->analysis->values.at[index];

	ancestry->has_other = true;
	each_effect(effect, effects) {
		const uint8_t operands[] = { effect->a, effect->b };

		for (size_t i = 0; i < ARRAY_SIZE(operands); i++) {
			if (is_register(operands[i]))
				add_ancestor(ancestry, values->registers[operands[i]]);
			else if (is_memory(operands[i]))
				add_load(ancestry, values->addresses[operands[i] - OPERAND_MEMORY]);
		}
	}
}

static void add_parents(struct ancestry *ancestry, uint32_t id)
{
	const struct analysis *analysis = ancestry->analysis;
	const struct root *root = &analysis->values.roots.at[id];

	if (root->kind == ROOT_IS_JOIN) {
		vector_each(from, &analysis->blocks.at[root->block].predecessors) {
			struct value value = exit_state(analysis, *from)[root->key.location];

			if (value.root == id && value.offset)
				ancestry->has_step = true;
		}
		/* Where a stepping pointer began doesn't matter. */
		vector_each(from, &analysis->blocks.at[root->block].predecessors)
			if (!ancestry->has_step)
				add_ancestor(ancestry,
					     exit_state(analysis, *from)[root->key.location]);
	} else if (root->kind == ROOT_IS_SUM || root->kind == ROOT_IS_CHOICE) {
		add_ancestor(ancestry, root->a);
		add_ancestor(ancestry, root->b);
	} else if (root->kind == ROOT_IS_LOAD) {
		add_load(ancestry, root->a);
	} else if (root->kind != ROOT_IS_RESULT &&
		   root->key.place < analysis->graph->instructions.count) {
		add_operands(ancestry, root->key.place);
	}
}

static enum motion motion_of(const struct analysis *analysis, struct value address)
{
	struct ancestry ancestry = { .analysis = analysis, .address = address };

	add_ancestor(&ancestry, address);
	for (size_t i = 0; i < ancestry.count && !ancestry.has_load; i++)
		add_parents(&ancestry, ancestry.roots[i]);
	if (ancestry.has_load)
		return MOTION_CHASES;
	return ancestry.has_step && !ancestry.has_other ? MOTION_STEPS : MOTION_UNKNOWN;
}

struct route route_find(struct analysis *analysis, uint32_t index, struct value address,
			bool is_indexed)
{
	if (!address.root)
		return (struct route){ .visit = index + 1 };
	if (!analysis->dominators)
		find_dominators(analysis);
	address = unforked(analysis, address, is_indexed);
	struct route route = { first_access(analysis, index, address) + 1,
			       motion_of(analysis, address) };

	/* Those steps stay inside the object. */
	if (is_indexed && route.motion == MOTION_STEPS)
		route.motion = MOTION_UNKNOWN;
	return route;
}
