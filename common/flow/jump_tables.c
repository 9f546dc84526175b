#include "common/flow/jump_tables.h"

enum {
	LOOK_BACK = 24, /* instructions between a table's load and its jump */
	LONGEST_TABLE = 1 << 14,
};

/* A jump, and a table that it may go through. */
struct dispatch {
	uint64_t table;
	uint32_t jump;
	uint8_t entry_size; /* 8 for addresses, 4 for offsets from the table */
};

typedef VECTOR(struct dispatch) dispatch_vector;

/* The last instruction before `index`, in a straight line, that writes `reg`; or NULL. */
static const struct instruction *last_write(const struct flow_graph *graph, uint32_t index,
					    uint8_t reg)
{
	for (int steps = 0; index && steps < LOOK_BACK; steps++) {
		const struct instruction *instruction = &graph->instructions.at[--index];

		if (!instruction_falls_through(instruction))
			break;
		if (instruction->written & BIT(reg))
			return instruction;
	}
	return NULL;
}

static bool loads_table_entry(const struct instruction *load)
{
	return load && load->access == ACCESS_LOAD && load->memory.form == ADDRESS_PLAIN &&
	       is_register(load->memory.index) &&
	       (load->memory.size == 8 || load->memory.size == 4);
}

/* The instruction that fetches the entry for the jump at `index`, or NULL. */
static const struct instruction *find_load(const struct flow_graph *graph, uint32_t index)
{
	const struct instruction *first = graph->instructions.at, *at = first + index;

	if (at->target == OPERAND_MEMORY)
		return loads_table_entry(at) ? at : NULL;
	for (uint8_t reg = at->target; is_register(reg);) {
		at = last_write(graph, at - first, reg);
		if (!at || loads_table_entry(at))
			return at;
		if (at->operation == OP_ADD && is_register(at->source)) {
			const struct instruction *other = last_write(graph, at - first, at->source);

			if (loads_table_entry(other))
				return other;
		} else if (at->operation == OP_MOVE || at->operation == OP_EXTEND) {
			reg = at->source;
		} else {
			break;
		}
	}
	return NULL;
}

static bool takes_address(const struct instruction *instruction, uint8_t reg)
{
	return instruction->operation == OP_LEA && instruction->target == reg &&
	       instruction->memory.form == ADDRESS_IN_BINARY;
}

static void find_dispatches(const struct flow_graph *graph, uint32_t jump, dispatch_vector *found)
{
	const struct instruction *load = find_load(graph, jump);

	if (!load)
		return;
	struct memory_operand entry = load->memory;

	if (!is_register(entry.base)) {
		vector_push(found, { entry.displacement, jump, entry.size });
		return;
	}
	/* Unoptimised code scales the index itself, and has the table in either register. */
	uint8_t holders[] = { entry.base, entry.scale == 1 ? entry.index : entry.base };

	for (size_t i = 0; i < ARRAY_SIZE(holders); i++) {
		const struct instruction *lea =
			last_write(graph, load - graph->instructions.at, holders[i]);

		if (lea && takes_address(lea, holders[i])) {
			vector_push(found, { lea->memory.displacement + entry.displacement, jump,
					     entry.size });
			return;
		}
	}
	/* The address was taken outside a loop: any that this register gets may be the one. */
	vector_each(lea, &graph->instructions)
		if (takes_address(lea, entry.base))
			vector_push(found, { lea->memory.displacement + entry.displacement, jump,
					     entry.size });
}

static bool read_entry(struct binary *binary, const struct dispatch *dispatch, uint64_t address,
		       uint64_t *target)
{
	int32_t offset;

	if (dispatch->entry_size == 8)
		return binary_read_pointer(binary, address, target);
	if (!elf_file_read(binary->file, address, &offset, sizeof(offset)))
		return false;
	*target = dispatch->table + offset;
	return true;
}

/* The length is not known, so this reads on for as long as the entries make sense. */
static void read_targets(struct flow_graph *graph, struct binary *binary,
			 const struct dispatch *dispatch, uint64_t end, u32_vector *targets)
{
	AUTO_FREE bool *seen = must_calloc(graph->instructions.count, sizeof(*seen));
	uint64_t target;

	end = MIN(end, dispatch->table + LONGEST_TABLE * dispatch->entry_size);
	for (uint64_t at = dispatch->table; at < end && read_entry(binary, dispatch, at, &target);
	     at += dispatch->entry_size) {
		uint32_t index = flow_graph_find(graph, target);

		if (index == NO_ID) {
			/* A case may lie in the function's cold part, or at its very end. */
			const struct symbol *symbol = binary_function_at(binary, target);

			if (target != instruction_end(&vector_last(&graph->instructions)) &&
			    (!symbol || (*symbol->name && !symbol_is_cold_part(symbol))))
				break;
		} else if (!seen[index]) {
			seen[index] = true;
			vector_push(targets, index);
			graph->entries[index] |= ENTERED_BY_TABLE;
		}
	}
	vector_sort(targets, compare_u32);
}

static int compare_dispatches(const void *left, const void *right)
{
	const struct dispatch *a = left, *b = right;

	return COMPARE(a->table, b->table) ?: COMPARE(a->jump, b->jump);
}

void jump_tables_link(struct flow_graph *graph, struct binary *binary)
{
	AUTO_VECTOR dispatch_vector found = { 0 };

	for (uint32_t i = 0; i < graph->instructions.count; i++)
		if (graph->instructions.at[i].flow == FLOW_INDIRECT_JUMP)
			find_dispatches(graph, i, &found);
	vector_sort(&found, compare_dispatches);
	for (size_t first = 0, next; first < found.count; first = next) {
		struct jump_table *table =
			vector_push(&graph->tables, { .address = found.at[first].table });

		for (next = first; next < found.count && found.at[next].table == table->address;
		     next++)
			vector_push(&table->jumps, found.at[next].jump);
		read_targets(graph, binary, &found.at[first],
			     next < found.count ? found.at[next].table : UINT64_MAX,
			     &table->targets);
	}
}
