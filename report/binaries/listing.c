#include "report/binaries/listing.h"

#include "common/binary/kernel/code_marks.h"
#include "common/flow/flow_graph.h"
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

static bool goes_to_function(const struct flow_graph *graph, const struct instruction *instruction)
{
	return instruction->flow != FLOW_NEXT &&
	       (instruction->flow == FLOW_CALL || !instruction_has_fixed_target(instruction) ||
		flow_graph_find(graph, instruction->immediate) == NO_ID);
}

struct listed_function {
	struct listing *listing;
	struct disassembler *disassembler;
	struct binary *binary;
	const struct flow_graph *graph;
	const uint8_t *code;
	uint64_t start;
};

static const char *text_of(const struct listed_function *f, const struct instruction *written)
{
	bool is_rewritten = binary_may_be_rewritten(f->binary, written->address);
	AUTO_FREE char *text = disassembler_text(
		f->disassembler, f->graph->arch, f->code + (written->address - f->start),
		written->length, written->address - f->binary->origin);
	AUTO_FREE char *callee = demangle(goes_to_function(f->graph, written)
						  ? flow_graph_callee_name(f->binary, written)
						  : "");

	return arena_format(&f->listing->strings, "%s%s%s%s%s", text, *callee ? " <" : "", callee,
			    *callee ? ">" : "", is_rewritten ? " (patched at boot)" : "");
}

/* The graph says what the kernel's instructions mean; their text is as they are written. */
static void list_instruction(const struct listed_function *f, size_t index)
{
	const struct instruction *meant = &f->graph->instructions.at[index];
	struct instruction written = *meant;
	uint64_t origin = f->binary->origin;

	if (binary_is_kernel(f->binary->kind))
		binary_decode(f->binary, meant->address, &written);
	vector_push(
		&f->listing->instructions,
		{
			.address = meant->address - origin,
			.target = instruction_has_fixed_target(&written)
					  ? written.immediate - origin
					  : 0,
			.length = meant->length,
			.flags = (index ? 0 : LISTED_FIRST) |
				 (f->graph->entries[index] & (ENTERED_BY_JUMP | ENTERED_BY_TABLE)
					  ? LISTED_LABEL
					  : 0) |
				 (written.flow == FLOW_CALL ? LISTED_CALL : 0) |
				 (meant->access ? LISTED_ACCESS : 0),
			.text = text_of(f, &written),
		});
}

void listing_read(struct listing *listing, struct disassembler *disassembler, struct binary *binary,
		  uint64_t start)
{
	const struct symbol *symbol = binary->file ? binary_function_at(binary, start) : NULL;
	struct address_range range = { start, symbol ? symbol->end : start };
	AUTO(flow_graph_destroy_at) struct flow_graph *graph = flow_graph_build(binary, &range, 1);
	size_t count = graph->instructions.count;
	AUTO_FREE uint8_t *code = count ? must_calloc(range.end - start, 1) : NULL;
	struct listed_function function = { listing, disassembler, binary, graph, code, start };

	if (!code || !binary_read_code(binary, start, code, range.end - start))
		return;
	/* The kernel's list of symbols has no sizes, so a function includes its padding. */
	while (binary_is_kernel(binary->kind) && !graph->entries[count - 1] && count > 1)
		count--;
	for (size_t i = 0; i < count; i++)
		list_instruction(&function, i);
}
