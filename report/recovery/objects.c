#include "report/recovery/analysis.h"
#include "report/recovery/declarations.h"

/* For a location such as base + 8 * index, which has a root only if the code computes it too. */
static struct value indexed_value(const struct analysis *analysis, struct value base,
				  const struct placement *placement, uint32_t index)
{
	const struct instruction_values *values = &analysis->values.at[index];
	struct value offset = values->registers[placement->index];

	struct value found = values_find_sum(analysis, values->addresses, MOST_ACCESSES, base,
					     offset, placement->scale);

	return found.root ? found
			  : values_find_sum(analysis, values->registers,
					    analysis->arch->register_count, base, offset,
					    placement->scale);
}

struct value placement_value(const struct analysis *analysis, const struct placement *placement,
			     uint32_t index)
{
	struct value anchor = { 0 };

	if (placement->anchor == ANCHOR_FRAME)
		anchor.root = ROOT_FRAME;
	else if (placement->time == ANCHOR_IN_BODY)
		anchor = analysis->values.in_body[placement->anchor];
	else if (placement->time == ANCHOR_NOW)
		anchor = analysis->values.at[index].registers[placement->anchor];
	else if (analysis->blocks.main_entrance != NO_ID)
		anchor = exit_state(analysis, analysis->blocks.main_entrance)[placement->anchor];
	if (placement->scale)
		anchor = indexed_value(analysis, anchor, placement, index);
	return value_plus(anchor, placement->addend);
}

static int compare_objects(const void *left, const void *right)
{
	const struct stack_object *a = left, *b = right;

	return COMPARE(a->address.root, b->address.root) ?: COMPARE(a->address.offset, b->address.offset) ?: COMPARE(a->placement, b->placement);
}

/* The struct that a pointer variable leads to, unless it may point past the end of an array. */
static struct type *struct_pointed_to(const struct placement *placement)
{
	struct loaded_pointer pointer =
		layout_pointer_at((struct spot){ placement->type, placement->piece_offset, false });

	if (placement->piece_size < 8 || !pointer.pointee || pointer.to_array || pointer.past_end)
		return NULL;
	return type_is_aggregate(pointer.pointee) ? pointer.pointee : NULL;
}

static uint32_t size_of(const struct stack_object *object)
{
	return object->temporary ? MIN(object->temporary->size, UINT32_MAX)
				 : object->placement->piece_size;
}

void objects_find_on_stack(struct analysis *analysis)
{
	const struct flow_graph *graph = analysis->graph;

	analysis->stack_objects.count = 0;
	vector_each(placement, &analysis->function.placements) {
		size_t index = flow_graph_first_from(graph, placement->code.start);

		if (index >= graph->instructions.count)
			continue;
		struct stack_object object = { .address =
						       placement_value(analysis, placement, index),
					       .placement = placement };

		if (!value_is_on_stack(analysis, object.address) ||
		    (!placement->in_memory && !(object.temporary = struct_pointed_to(placement))))
			continue;
		vector_push(&analysis->stack_objects, object);
	}
	vector_sort(&analysis->stack_objects, compare_objects);
	vector_each(object, &analysis->stack_objects) {
		object->furthest_end = (int64_t)object->address.offset + size_of(object);
		if (object > analysis->stack_objects.at &&
		    object[-1].address.root == object->address.root)
			object->furthest_end = MAX(object->furthest_end, object[-1].furthest_end);
	}
}

static bool is_live(const struct analysis *analysis, const struct placement *placement,
		    uint32_t index)
{
	const struct instruction *instruction = &analysis->graph->instructions.at[index];
	/* A variable is said to be in a slot only once the store that puts it there has run. */
	bool is_store = analysis->effects[index].access_count &&
			analysis->effects[index].accesses->kinds == ACCESS_STORE;

	return (placement->code.start <= instruction->address &&
		instruction->address < placement->code.end &&
		!(is_store && instruction_end(instruction) == placement->code.end &&
		  !placement->is_single)) ||
	       (is_store && instruction_end(instruction) == placement->code.start);
}

/* Whether a pointer shows an object in the slot that is no part of any variable there. */
static bool is_superseded(const struct fact_set *variables, const struct fact_set *temporaries)
{
	each_fact(variable, variables) {
		each_fact(temporary, temporaries) {
			struct spot start = { variable->type,
					      variable->position - temporary->position, true };

			if (layout_holds(start, temporary->type))
				return false;
		}
	}
	return temporaries->count;
}

void objects_on_stack(const struct analysis *analysis, struct value address, uint32_t index,
		      enum stack_query query, struct fact_set *facts)
{
	const struct stack_object *all = analysis->stack_objects.at;
	size_t after = vector_partition_point(object, &analysis->stack_objects,
					      object->address.root < address.root ||
						      (object->address.root == address.root &&
						       object->address.offset <= address.offset));
	struct fact_set temporaries = { 0 };

	for (; after && all[after - 1].address.root == address.root; after--) {
		const struct stack_object *object = &all[after - 1];
		const struct placement *placement = object->placement;
		int64_t inside = (int64_t)address.offset - object->address.offset;

		if (object->furthest_end <= address.offset)
			break;
		if (inside >= size_of(object) ||
		    (index == NO_ID ? !placement->in_memory : !is_live(analysis, placement, index)))
			continue;
		if (object->temporary)
			fact_set_add_by(&temporaries,
					fact_make(object->temporary, inside, FACT_ATTESTED),
					RULE_TEMPORARY);
		else if ((query != WHOLE_VARIABLES ||
			  placement->piece_size == placement->type->size) &&
			 !(query == DECLARED_PIECES &&
			   declarations_is_later(analysis, placement, index)))
			fact_set_add_by(facts,
					fact_make(placement->type, placement->piece_offset + inside,
						  FACT_ALONE | FACT_ATTESTED),
					RULE_STACK_VARIABLE);
	}
	if (!facts->count || (query == DECLARED_PIECES && is_superseded(facts, &temporaries))) {
		facts->count = 0;
		fact_set_add_moved(facts, &temporaries, 0, 0);
	}
}

bool objects_own_slot(const struct analysis *analysis, struct value address)
{
	vector_each(object, &analysis->stack_objects)
		if (value_equal(object->address, address) && object->placement->is_single)
			return true;
	return false;
}

static struct static_variable thread_local_at(const struct analysis *analysis, uint32_t root,
					      uint64_t *place)
{
	const GElf_Phdr *block = &analysis->binary->file->thread_locals;
	uint64_t header = analysis->arch->thread_header_size, alignment = block->p_align ?: 1;

	if (root == ROOT_THREAD_POINTER && header)
		*place -= roundup(header, alignment);
	else if (root == ROOT_THREAD_POINTER)
		*place += roundup(block->p_memsz, alignment);
	return *place < block->p_memsz ? debug_info_thread_local_at(analysis->debug_info, *place)
				       : (struct static_variable){ 0 };
}

static bool is_among_globals(const struct analysis *analysis, struct value address)
{
	const struct elf_file *file = analysis->binary->file;
	uint64_t place = (int64_t)address.offset;

	if (address.root != ROOT_IMAGE &&
	    (address.root != ROOT_ZERO || !may_be_address(analysis, address.offset)))
		return false;
	return analysis->is_kernel ||
	       (file && elf_file_segment_at(file, place) && !elf_file_in_got(file, place));
}

void objects_static(const struct analysis *analysis, struct value address, struct fact_set *facts)
{
	struct static_variable variable = { 0 };
	uint64_t place = (int64_t)address.offset;

	if (!analysis->debug_info)
		return;
	if (address.root == ROOT_PER_CPU) {
		variable = debug_info_per_cpu_at(analysis->debug_info, place);
		/* The variable at 0 would claim each small offset, as in %gs:8(per-CPU pointer). */
		variable.type = variable.start ? variable.type : NULL;
	} else if (address.root == ROOT_THREAD_POINTER || address.root == ROOT_THREAD_BLOCK) {
		if (analysis->binary->file)
			variable = thread_local_at(analysis, address.root, &place);
	} else if (is_among_globals(analysis, address)) {
		variable = debug_info_global_used(analysis->debug_info, analysis->entry, place);
	}
	if (variable.type)
		fact_set_add_by(facts,
				fact_make(variable.type, place - variable.start,
					  FACT_ALONE | FACT_ATTESTED),
				RULE_GLOBAL);
}

bool objects_hold_per_cpu_base(const struct analysis *analysis, struct value address)
{
	const struct root *root = root_of(analysis, address);

	if (!analysis->is_kernel || !analysis->debug_info)
		return false;
	if (address.root == ROOT_PER_CPU) {
		struct static_variable variable =
			debug_info_per_cpu_at(analysis->debug_info, (int64_t)address.offset);

		return variable.type && !strcmp(variable.name, "this_cpu_off");
	}
	if (root->kind == ROOT_IS_SUM)
		address = value_plus(root->a, address.offset);
	if (address.root != ROOT_ZERO && address.root != ROOT_IMAGE)
		return false;
	const struct symbol *table =
		symbol_table_find(binary_objects(analysis->binary), (int64_t)address.offset);

	return table && table->start == (uint64_t)address.offset &&
	       !strcmp(table->name, "__per_cpu_offset");
}
