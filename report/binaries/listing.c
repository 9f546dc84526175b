#include "report/binaries/listing.h"

#include "common/base/buffer.h"
#include "common/base/numbers.h"
#include "common/binary/kernel/code_marks.h"
#include "common/flow/candidates.h"
#include "report/profile/demangle.h"

void listing_free(struct listing *listing)
{
	arena_free(&listing->strings);
	vector_free(&listing->instructions);
	vector_free(&listing->candidates);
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

struct listed_function {
	struct listing *listing;
	struct disassembler *disassemblers;
	struct binary *binary;
	const struct flow_graph *graph;
	const uint8_t *code;
	uint64_t start;
	uint64_t end;
};

static bool goes_to_function(const struct listed_function *f, const struct instruction *instruction)
{
	return instruction->flow != FLOW_NEXT &&
	       (instruction->flow == FLOW_CALL || !instruction_has_fixed_target(instruction) ||
		instruction->immediate - f->start >= f->end - f->start);
}

static const char *text_of_bytes(const struct listed_function *f, const struct instruction *unknown)
{
	AUTO_VECTOR byte_buffer bytes = { 0 };

	for (size_t i = 0; i < unknown->length; i++)
		buffer_printf(&bytes, " %02x", f->code[unknown->address - f->start + i]);
	return arena_format(&f->listing->strings, "(undecoded:%s)", buffer_string(&bytes));
}

static const char *text_of(const struct listed_function *f, const struct instruction *written,
			   enum syntax syntax)
{
	if (written->flags & INSTRUCTION_UNDECODED)
		return text_of_bytes(f, written);
	bool is_rewritten = binary_may_be_rewritten(f->binary, written->address);
	AUTO_FREE char *text = disassembler_text(
		&f->disassemblers[syntax], f->graph->arch, f->code + (written->address - f->start),
		written->length, written->address - f->binary->origin);
	AUTO_FREE char *callee = demangle(
		goes_to_function(f, written) ? flow_graph_callee_name(f->binary, written) : "");

	return arena_format(&f->listing->strings, "%s%s%s%s%s", text, *callee ? " <" : "", callee,
			    *callee ? ">" : "", is_rewritten ? " (patched at boot)" : "");
}

/* The graph says what the kernel's instructions mean; their text is as they are written. */
static void list_instruction(const struct listed_function *f, size_t index)
{
	const struct instruction *meant = &f->graph->instructions.at[index];
	struct instruction written = *meant;
	uint64_t origin = f->binary->origin;
	bool is_undecoded = meant->flags & INSTRUCTION_UNDECODED;
	bool has_intel =
		f->listing->needs_intel_text && f->graph->arch->disassembly.syntaxes[SYNTAX_INTEL];

	if (binary_is_kernel(f->binary->kind) && !is_undecoded)
		binary_decode(f->binary, meant->address, &written);
	vector_push(
		&f->listing->instructions,
		{
			.address = meant->address - origin,
			.target = instruction_has_fixed_target(&written)
					  ? written.immediate - origin
					  : 0,
			.length = meant->length,
			.flags = (meant->address == f->start ? LISTED_FIRST : 0) |
				 (is_undecoded ? LISTED_UNDECODED : 0) |
				 (f->graph->entries[index] & (ENTERED_BY_JUMP | ENTERED_BY_TABLE)
					  ? LISTED_LABEL
					  : 0) |
				 (written.flow == FLOW_CALL ? LISTED_CALL : 0) |
				 (meant->access ? LISTED_ACCESS : 0),
			.text = text_of(f, &written, SYNTAX_USUAL),
			.intel_text = has_intel ? text_of(f, &written, SYNTAX_INTEL) : NULL,
		});
}

static void list_candidates(const struct listed_function *f, size_t index)
{
	const struct instruction *all = f->graph->instructions.at;
	uint64_t origin = f->binary->origin, sampled = all[index].address - origin;
	bool repeats = all[index].flags & INSTRUCTION_REPEATS;
	AUTO_VECTOR candidate_vector found = { 0 };
	AUTO_VECTOR u32_vector waiters = { 0 };

	candidates_find(f->graph, index, &found);
	if (found.count == 1 && found.at->blame != BLAME_AMBIGUOUS && !repeats)
		return;
	vector_each(candidate, &found)
		if (candidate->accessor != NO_ID && !candidate_is_unlikely(candidate))
			number_set_add(&waiters, candidate->accessor);
	if (repeats)
		number_set_add(&waiters, index);
	vector_each(waiter, &waiters)
		vector_push(&f->listing->candidates, { sampled, all[*waiter].address - origin });
}

void listing_read(struct listing *listing, struct disassembler disassemblers[SYNTAX_COUNT],
		  struct binary *binary, uint64_t start)
{
	const struct symbol *symbol = binary->file ? binary_function_at(binary, start) : NULL;
	struct address_range range = { start, symbol ? symbol->end : start };
	AUTO(flow_graph_destroy_at)
	struct flow_graph *graph = flow_graph_of_function(binary, range);
	size_t first = flow_graph_first_from(graph, start),
	       end = flow_graph_first_from(graph, range.end);
	AUTO_FREE uint8_t *code = first < end ? must_calloc(range.end - start, 1) : NULL;
	struct listed_function function = { listing, disassemblers, binary,   graph,
					    code,    start,	    range.end };

	if (!code || !binary_read_code(binary, start, code, range.end - start))
		return;
	/* The kernel's list of symbols has no sizes, so a function includes its padding. */
	while (binary_is_kernel(binary->kind) && !graph->entries[end - 1] && end > first + 1)
		end--;
	for (size_t i = first; i < end; i++) {
		if (!listing->needs_only_candidates)
			list_instruction(&function, i);
		list_candidates(&function, i);
	}
}
