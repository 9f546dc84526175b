#include "report/recovery/access_shape.h"
#include "report/recovery/analysis.h"
#include "report/recovery/containers.h"
#include "report/recovery/derived_nodes.h"
#include "report/recovery/routes.h"
#include "report/recovery/tables.h"

bool recovery_function_entry(struct binary *binary, struct debug_info *debug_info, uint64_t address,
			     uint64_t *entry)
{
	if (debug_info && debug_info_function_entry(debug_info, address, entry))
		return true;
	const struct symbol *symbol = binary_function_at(binary, address);

	if (symbol)
		*entry = symbol->start;
	return symbol;
}

static void lift(struct analysis *analysis)
{
	const struct flow_graph *graph = analysis->graph;

	analysis->effects = must_realloc(NULL, graph->instructions.count, sizeof(struct effects));
	for (size_t i = 0; i < graph->instructions.count; i++)
		arch_lift(analysis->arch, &graph->instructions.at[i], &analysis->effects[i]);
}

struct analysis *recovery_analyse(const struct recovery_context *context, struct binary *binary,
				  struct debug_info *debug_info, uint64_t entry)
{
	struct analysis *analysis = NEW(struct analysis);
	const struct symbol *symbol = binary_function_at(binary, entry);
	range_vector *ranges = &analysis->function.ranges;

	*analysis = (struct analysis){
		.context = context, .binary = binary, .debug_info = debug_info, .entry = entry
	};
	analysis->arch = binary_arch(binary);
	analysis->is_kernel = binary_is_kernel(binary->kind);
	if (debug_info)
		debug_info_read_function(debug_info, entry, &analysis->function);
	analysis->convention = arch_convention(analysis->arch, analysis->function.is_go);
	if (!ranges->count && symbol)
		vector_push(ranges, { symbol->start, symbol->end });
	analysis->graph = flow_graph_build(binary, ranges->at, ranges->count);
	if (!analysis->graph->instructions.count)
		return analysis;
	lift(analysis);
	blocks_build(analysis);
	values_compute(analysis);
	seeds_from_debug_info(analysis);
	solver_run(analysis, SOLVE_FOR_SEEDS);
	seeds_from_uses(analysis);
	solver_run(analysis, SOLVE_FOR_ANSWERS);
	return analysis;
}

void recovery_destroy(struct analysis *analysis)
{
	if (!analysis)
		return;
	vector_free(&analysis->function.ranges);
	vector_free(&analysis->function.placements);
	flow_graph_destroy(analysis->graph);
	free(analysis->effects);
	calls_free(&analysis->calls);
	blocks_free(&analysis->blocks);
	values_free(&analysis->values);
	vector_free(&analysis->stack_objects);
	seeds_free(&analysis->seeds);
	solver_free(&analysis->solutions);
	vector_free(&analysis->headers.helpers);
	free(analysis->dominators);
	free(analysis);
}

const struct flow_graph *recovery_graph(const struct analysis *analysis)
{
	return analysis->graph;
}

const struct effects *recovery_effects(const struct analysis *analysis, uint32_t index)
{
	return &analysis->effects[index];
}

static bool is_generated_data(const struct analysis *analysis, struct value address)
{
	const struct root *root = root_of(analysis, address);
	struct value base = root->kind == ROOT_IS_SUM ? root->a : address;

	if (base.root != ROOT_IMAGE && base.root != ROOT_ZERO)
		return false;
	return tables_is_jump_table(analysis, base.offset) || is_in_got(analysis, base.offset);
}

static bool is_canary(const struct analysis *analysis, struct value address)
{
	return (address.root == ROOT_THREAD_POINTER || address.root == ROOT_PER_CPU) &&
	       address.offset && address.offset == analysis->arch->canary_offset;
}

/* Some accesses that have no type need none. */
static enum recovery_outcome untyped_outcome(const struct analysis *analysis, uint32_t index,
					     uint8_t base, struct value address)
{
	if (base == analysis->arch->stack_pointer || is_canary(analysis, address) ||
	    (base == analysis->arch->frame_pointer &&
	     value_is_on_stack(analysis, analysis->values.at[index].registers[base])))
		return RECOVERY_STACK;
	/* Temporaries are copied through other registers too. */
	if (value_is_on_stack(analysis, address))
		return RECOVERY_STACK;
	if (is_generated_data(analysis, address))
		return RECOVERY_GENERATED;
	return analysis->function.is_folded ? RECOVERY_AMBIGUOUS : RECOVERY_FAILED;
}

static struct judged_access judge(struct analysis *analysis, uint32_t index, uint32_t number)
{
	const struct memory_access *access = &analysis->effects[index].accesses[number];
	struct judged_access judged = { .address = analysis->values.at[index].addresses[number] };
	struct recovered_access *found = &judged.found;

	if (number >= analysis->effects[index].access_count || !access->kinds)
		return (struct judged_access){ .found.outcome = RECOVERY_NOT_MEMORY };
	if (access->is_implied)
		return (struct judged_access){ .found.outcome = RECOVERY_STACK };
	found->shape = access_shape_of(analysis, index, number);
	found->stores = access->kinds & ACCESS_STORE;
	solver_accessed(analysis, judged.address, index, DECLARED_PIECES, &judged.facts);

	enum choice choice = fact_set_choose(&judged.facts, found->shape, &found->reading);

	if (choice == CHOICE_NONE && !value_is_on_stack(analysis, judged.address)) {
		derived_nodes_add_fact(analysis, index, found->shape, &judged.facts);
		headers_add_fact(analysis, judged.address, found->shape, &judged.facts);
		if (!found->stores)
			tables_add_fact(analysis, judged.address, found->shape, &judged.facts);
		choice = fact_set_choose(&judged.facts, found->shape, &found->reading);
	}
	if (choice == CHOICE_NONE && derived_nodes_read_bare(&judged.facts, &found->reading)) {
		found->shape.size = 0;
		choice = CHOICE_MADE;
	}
	if (choice == CHOICE_NONE)
		found->outcome =
			untyped_outcome(analysis, index, access->place.base, judged.address);
	else
		found->outcome = choice == CHOICE_MADE ? RECOVERY_TYPED : RECOVERY_AMBIGUOUS;
	/* A vector of unknown length may cover any of the members. */
	if (choice == CHOICE_MADE && access->is_scalable && !found->reading.stride &&
	    type_is_aggregate(found->reading.spot.type))
		found->reading.spot.offset = found->reading.alternative = found->shape.size = 0;
	return judged;
}

struct judged_access recovery_judge(struct analysis *analysis, uint32_t index, uint32_t number)
{
	if (!go_is_nil_check(analysis, index))
		return judge(analysis, index, number);
	uint32_t next = go_access_after_nil_check(analysis, index);
	struct judged_access judged = judge(analysis, next == NO_ID ? index : next, 0);
	struct recovered_access *found = &judged.found;

	judged.facts.rules |= rule_bit(RULE_NIL_CHECK);
	found->stores = false;
	/* An access of no bytes names the struct alone. */
	if (next == NO_ID && found->outcome == RECOVERY_TYPED &&
	    type_is_aggregate(found->reading.spot.type) && !found->reading.spot.offset)
		found->shape.size = 0;
	return judged;
}

/* For a struct that is known to be followed by another. */
static void note_wrapping(struct recovered_access *found)
{
	struct spot spot = found->reading.spot;

	if (spot.type->kind == TYPE_STRUCT && spot.type->size <= UINT16_MAX && spot.offset > 0 &&
	    spot.offset + found->shape.size > (int64_t)spot.type->size && !found->reading.stride &&
	    layout_flexible_start(spot.type, false) < 0)
		found->shape.wraps_at = spot.type->size;
}

struct recovered_access recovery_access(struct analysis *analysis, uint32_t index, uint32_t number)
{
	struct judged_access judged = recovery_judge(analysis, index, number);

	judged.found.is_from_elsewhere = !containers_may_be_argument(analysis, judged.address);
	if (judged.found.outcome != RECOVERY_TYPED) {
		/* A caller would only name the buffer that was ruled out here. */
		if (judged.facts.rules & rule_bit(RULE_NOT_STORAGE))
			judged.found.is_from_elsewhere = true;
		return judged.found;
	}
	judged.found.route =
		route_find(analysis, index, judged.address, judged.found.reading.stride);
	containers_trace(analysis, judged.address, &judged.found);
	if (judged.found.reading.in_array)
		note_wrapping(&judged.found);
	return judged.found;
}

static bool is_pair(const struct effects *effects)
{
	const struct memory_access *first = effects->accesses, *second = first + 1;

	return effects->access_count == 2 && first->kinds == second->kinds &&
	       first->place.base == second->place.base &&
	       first->place.displacement + first->place.size == second->place.displacement;
}

struct recovered_access recovery_whole_access(struct analysis *analysis, uint32_t index)
{
	struct recovered_access first = recovery_access(analysis, index, 0);

	if (!is_pair(&analysis->effects[index]))
		return first;
	struct recovered_access second = recovery_access(analysis, index, 1);
	struct spot *spot = &first.reading.spot;

	if (first.outcome != RECOVERY_TYPED || second.outcome != RECOVERY_TYPED)
		return second.outcome == RECOVERY_TYPED ? second : first;
	if (!type_is_aggregate(spot->type) || !type_same(spot->type, second.reading.spot.type))
		return value_is_on_stack(analysis, analysis->values.at[index].addresses[0])
			       ? first
			       : recovery_common_answer(first, second);
	first.shape = (struct access_shape){ .size = 2 * first.shape.size,
					     .only_loads = first.shape.only_loads };
	note_wrapping(&first);
	return first;
}

struct recovered_access recovery_common_answer(struct recovered_access a, struct recovered_access b)
{
	if (a.outcome != RECOVERY_TYPED || b.outcome != RECOVERY_TYPED ||
	    !type_same_with_name(a.reading.spot.type, b.reading.spot.type))
		return (struct recovered_access){ .outcome = RECOVERY_AMBIGUOUS };
	if (!a.reading.via || !b.reading.via || strcmp(a.reading.via, b.reading.via))
		a.reading.via = NULL;
	if (type_is_aggregate(a.reading.spot.type) &&
	    (a.reading.spot.offset != b.reading.spot.offset ||
	     a.reading.alternative != b.reading.alternative || a.shape.size != b.shape.size ||
	     a.shape.bits != b.shape.bits || a.shape.value_class != b.shape.value_class))
		a.reading.spot.offset = a.reading.alternative = a.shape.size = 0;
	a.route = (struct route){ 0 };
	return a;
}
