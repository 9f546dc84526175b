#include "report/code/listing.h"

#include "report/profile/demangle.h"

void listing_free(struct listing *listing)
{
	arena_free(&listing->strings);
	vector_free(&listing->instructions);
}

uint32_t listing_find(const struct listing *listing, uint64_t address)
{
	size_t index =
		vector_partition_point(item, &listing->instructions, item->address < address);

	return index < listing->instructions.count &&
			       listing->instructions.at[index].address == address
		       ? index
		       : NO_ID;
}

static bool has_direct_target(const struct instruction *instruction)
{
	return instruction->flow != FLOW_NEXT && instruction->flow != FLOW_RETURN &&
	       instruction->target == OPERAND_IMMEDIATE;
}

static bool goes_to_function(const struct flow_graph *graph, const struct instruction *instruction)
{
	return instruction->flow != FLOW_NEXT &&
	       (instruction->flow == FLOW_CALL || !has_direct_target(instruction) ||
		flow_graph_find(graph, instruction->immediate) == NO_ID);
}

void listing_read(struct listing *listing, struct disassembler *disassembler, struct binary *binary,
		  uint64_t start)
{
	const struct symbol *symbol = binary->file ? binary_function_at(binary, start) : NULL;
	struct address_range range = { start, symbol ? symbol->end : start };
	AUTO(flow_graph_destroy_at) struct flow_graph *graph = flow_graph_build(binary, &range, 1);
	AUTO_FREE uint8_t *code =
		graph->instructions.count ? must_calloc(range.end - start, 1) : NULL;

	if (!code || !binary_read_code(binary, start, code, range.end - start))
		return;
	for (size_t i = 0; i < graph->instructions.count; i++) {
		const struct instruction *at = &graph->instructions.at[i];
		AUTO_FREE char *text = disassembler_text(disassembler, code + (at->address - start),
							 at->length, at->address);
		AUTO_FREE char *callee = demangle(
			goes_to_function(graph, at) ? flow_graph_callee_name(binary, at) : "");

		vector_push(
			&listing->instructions,
			{
				.address = at->address,
				.target = has_direct_target(at) ? at->immediate : 0,
				.length = at->length,
				.flags = (i ? 0 : LISTED_FIRST) |
					 (graph->entries[i] & (ENTERED_BY_JUMP | ENTERED_BY_TABLE)
						  ? LISTED_LABEL
						  : 0) |
					 (at->flow == FLOW_CALL ? LISTED_CALL : 0) |
					 (at->access ? LISTED_ACCESS : 0),
				.text = *callee ? arena_format(&listing->strings, "%s <%s>", text,
							       callee)
						: arena_strdup(&listing->strings, text),
			});
	}
}
