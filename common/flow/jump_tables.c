#include "common/flow/jump_tables.h"

enum {
	LONGEST_TABLE = 1 << 14,
	READ_AHEAD = 2048, /* bytes */
};

struct table_reader {
	struct cursor left;
	uint8_t bytes[READ_AHEAD];
};

/* `address` is that of the entry after the last. */
static bool read_entry(struct table_reader *reader, struct binary *binary,
		       const struct dispatch *dispatch, uint64_t address, uint64_t *target)
{
	if (!cursor_left(&reader->left)) {
		size_t size = sizeof(reader->bytes);

		while (!elf_file_read(binary->file, address, reader->bytes, size))
			if ((size /= 2) < dispatch->entry_size)
				return false;
		reader->left = cursor_over(reader->bytes, size);
	}
	if (dispatch->entry_size != 8) {
		int size = dispatch->entry_size;
		uint64_t offset = cursor_uint(&reader->left, size);

		*target = dispatch->origin +
			  extended(offset, dispatch->is_signed ? -size : size) * dispatch->scale;
		return true;
	}
	*target = cursor_u64(&reader->left);
	return !binary_relocation(binary, address) || binary_read_pointer(binary, address, target);
}

static bool ends_at(const struct flow_graph *graph, uint64_t address)
{
	size_t next = flow_graph_first_from(graph, address);

	return next && instruction_end(&graph->instructions.at[next - 1]) == address;
}

/* Where the length is not known, this reads on for as long as the entries make sense. */
static void read_targets(struct flow_graph *graph, struct binary *binary,
			 const struct dispatch *dispatch, uint64_t end, u32_vector *targets)
{
	AUTO_FREE bool *seen = must_calloc(graph->instructions.count, sizeof(*seen));
	struct table_reader reader = { .left = cursor_over(NULL, 0) };
	uint64_t target;

	end = MIN(end,
		  dispatch->table + (uint64_t)MIN(dispatch->count ?: UINT32_MAX, LONGEST_TABLE) *
					    dispatch->entry_size);
	for (uint64_t at = dispatch->table;
	     at < end && read_entry(&reader, binary, dispatch, at, &target);
	     at += dispatch->entry_size) {
		uint32_t index = flow_graph_find(graph, target);

		if (index == NO_ID) {
			/* A case may lie in the function's cold part, or at its very end. */
			const struct symbol *symbol = binary_function_at(binary, target);

			if (!ends_at(graph, target) &&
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
		if (graph->instructions.at[i].flow == FLOW_INDIRECT_JUMP &&
		    graph->arch->find_dispatches)
			graph->arch->find_dispatches(graph->instructions.at,
						     graph->instructions.count, i, &found);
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
