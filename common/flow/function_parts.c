#include "common/flow/function_parts.h"

static bool jumps_into(const struct instruction *at, const struct symbol *symbol)
{
	return instruction_has_fixed_target(at) &&
	       at->immediate - symbol->start < symbol->end - symbol->start;
}

bool function_leads_into(struct binary *binary, const struct symbol *from, const struct symbol *to)
{
	struct instruction at;

	for (uint64_t address = from->start;
	     address < from->end && binary_decode(binary, address, &at); address += at.length)
		if (jumps_into(&at, to))
			return true;
	return false;
}

bool function_has_cold_part(struct binary *binary, const struct symbol *function,
			    const struct symbol *part)
{
	return symbol_is_cold_part_of(part, function) &&
	       (function_leads_into(binary, function, part) ||
		function_leads_into(binary, part, function));
}

/* With no names to go by, it is any jump that is unlike a tail call. */
static bool is_between_parts(const struct binary *binary, const struct instruction *jump,
			     const struct symbol *from, const struct symbol *to)
{
	if (symbol_is_cold_part_of(to, from) || symbol_is_cold_part_of(from, to))
		return true;
	return !binary_is_kernel(binary->kind) && !to->target &&
	       ((uint64_t)jump->immediate != to->start ||
		(!*to->name && jump->flow == FLOW_BRANCH));
}

static size_t add_part(const struct symbol **parts, size_t count, const struct symbol *part)
{
	for (size_t i = 0; i < count; i++)
		if (parts[i] == part)
			return count;
	if (count < MOST_PARTS)
		parts[count++] = part;
	return count;
}

size_t function_parts_find(struct binary *binary, const instruction_vector *own,
			   const struct symbol *parts[MOST_PARTS])
{
	const struct symbol *self =
		own->count ? binary_function_at(binary, own->at->address) : NULL;
	const struct symbol *other = NULL;
	size_t count = 0;

	if (!self)
		return 0;
	parts[count++] = self;
	/* A cold part need not jump back. */
	while (symbol_is_cold_part(self) &&
	       (other = symbol_table_namesake(&binary->functions, self->name, other)))
		if (function_has_cold_part(binary, other, self))
			count = add_part(parts, count, other);
	vector_each(at, own) {
		if ((at->flow != FLOW_JUMP && at->flow != FLOW_BRANCH) || jumps_into(at, self))
			continue;
		other = binary_function_at(binary, at->immediate);
		if (other && is_between_parts(binary, at, self, other))
			count = add_part(parts, count, other);
	}
	return count;
}
