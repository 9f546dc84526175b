#include "report/types/typing.h"

#include "common/base/buffer.h"

enum {
	MOST_MEMBERS_LISTED = 4
};

struct code_key {
	uint64_t address;
	uint32_t binary;
	uint32_t operand; /* 0; or enum access, for the store of a string copy */
};

struct instruction_entry {
	struct code_key key;
	struct recovered_access found;
	bool decoded; /* the fields below are set */
	bool has_access;
	bool copies; /* has two operands */
};

struct typing {
	struct profile *profile;
	struct binary_set *binaries;
	struct recovery_context context;
	uint32_t current_binary;
	KEY_SET(struct code_key) sampled; /* empty if every instruction is wanted */
	KEY_SET(struct code_key) analysed_functions;
	KEY_TABLE(struct instruction_entry) instructions;
	KEY_SET(struct typed_subject) subjects;
};

static const struct {
	const char *name;
	const char *meaning;
} reasons[UNTYPED_REASON_COUNT] = {
	[UNTYPED_NOT_MEMORY] = { "not-memory", "the instruction accesses no memory" },
	[UNTYPED_STACK] = { "stack", "push, pop, call, return, or a slot with no name" },
	[UNTYPED_GENERATED] = { "generated", "the GOT, or a jump table" },
	[UNTYPED_NO_CODE] = { "no-code", "the code can't be read" },
	[UNTYPED_NO_DEBUG_INFO] = { "no-debug-info", "the binary has no DWARF" },
	[UNTYPED_IMPRECISE] = { "imprecise", "the event doesn't tell which instruction" },
	[UNTYPED_AMBIGUOUS] = { "ambiguous", "more than one instruction or type is possible" },
	[UNTYPED_UNRESOLVED] = { "unresolved", "the debug info doesn't lead to a type" },
	[UNTYPED_FILTERED] = { "filtered", "left out by the options" },
};

const char *untyped_reason_name(enum untyped_reason reason)
{
	return reasons[reason].name;
}

const char *untyped_reason_meaning(enum untyped_reason reason)
{
	return reasons[reason].meaning;
}

/* A library without debug info is still declared by its callers. Those must not disagree. */
static const struct prototype *declared_prototype(void *owner, const char *symbol)
{
	struct typing *typing = owner;
	const struct catalog *catalog = &typing->profile->catalog;
	const struct prototype *found = NULL;
	uint32_t found_in = NO_ID;

	/* C names have no types in them, and can mean something else in each binary. */
	for (uint32_t id = 0; !strncmp(symbol, "_Z", 2) && id < catalog->binaries.count; id++) {
		struct debug_info *info = id == typing->current_binary
						  ? NULL
						  : binary_set_debug_info(typing->binaries, id);
		const struct prototype *prototype =
			info ? debug_info_prototype_named(info, symbol) : NULL;

		if (prototype &&
		    (!found || strcmp(catalog->binaries.at[id].key.build_id,
				      catalog->binaries.at[found_in].key.build_id) < 0)) {
			found = prototype;
			found_in = id;
		}
	}
	return found;
}

struct typing *typing_create(struct profile *profile, struct binary_set *binaries)
{
	struct typing *typing = NEW(struct typing);

	typing->profile = profile;
	typing->binaries = binaries;
	typing->context = (struct recovery_context){ typing, &profile->catalog.strings,
						     declared_prototype, NULL };
	return typing;
}

void typing_destroy(struct typing *typing)
{
	if (!typing)
		return;
	key_table_free(&typing->sampled);
	key_table_free(&typing->analysed_functions);
	key_table_free(&typing->instructions);
	key_table_free(&typing->subjects);
	free(typing);
}

void typing_prepare_for_cells(struct typing *typing)
{
	const struct catalog *catalog = &typing->profile->catalog;
	AUTO_VECTOR u32_vector binaries = { 0 };
	AUTO_FREE bool *listed = must_calloc(catalog->binaries.count, sizeof(*listed));

	vector_each(cell, &typing->profile->cells) {
		uint32_t binary = catalog->functions.at[cell->key.function].key.binary;

		if (!blame_names_instruction(cell->key.blame))
			continue;
		key_table_get(&typing->sampled,
			      { cell->key.address + cell->key.blame_offset, binary, 0 });
		if (!listed[binary] && catalog->events.at[cell->key.event].role != ROLE_OTHER) {
			listed[binary] = true;
			vector_push(&binaries, binary);
		}
	}
	binary_set_read_ahead(typing->binaries, &binaries);
}

/* Keeps the answer for each instruction, which is far smaller than the analysis. */
static void analyse_function(struct typing *typing, uint32_t id, uint64_t address)
{
	struct binary *binary = binary_set_get(typing->binaries, id);
	struct debug_info *info = binary_set_debug_info(typing->binaries, id);
	uint64_t entry;
	bool added;

	if (!recovery_function_entry(binary, info, address, &entry))
		return;
	key_table_add(&typing->analysed_functions, &added, { entry, id, 0 });
	if (!added)
		return;
	typing->current_binary = id;
	AUTO(recovery_destroy_at)
	struct analysis *analysis = recovery_analyse(&typing->context, binary, info, entry);
	const struct flow_graph *graph = recovery_graph(analysis);

	for (uint32_t i = 0; i < graph->instructions.count; i++) {
		const struct instruction *instruction = &graph->instructions.at[i];
		bool copies = instruction->operation == OP_STRING_COPY;

		if (typing->sampled.count &&
		    !key_table_find(&typing->sampled, { instruction->address, id, 0 }))
			continue;
		for (uint32_t is_store = 0; instruction->access && is_store <= copies; is_store++) {
			struct recovered_access found =
				recovery_access(analysis, i, is_store ? ACCESS_STORE : ACCESS_LOAD);

			key_table_get(&typing->instructions,
				      { instruction->address, id, is_store ? ACCESS_STORE : 0 })
				->found = found;
		}
	}
}

static struct typed_access untyped(enum untyped_reason reason)
{
	return (struct typed_access){ .reason = reason };
}

/* NULL if the code can't be read. */
static const struct instruction_entry *find_instruction(struct typing *typing, uint32_t id,
							uint64_t address, enum access access)
{
	struct instruction_entry *entry = key_table_find(&typing->instructions, { address, id, 0 });

	if (!entry || !entry->decoded) {
		const struct binary *binary = binary_set_get(typing->binaries, id);
		struct instruction instruction;

		if (!binary_decode(binary, address, &instruction))
			return NULL;
		if (instruction.access && !(instruction.flags & INSTRUCTION_STACK_ACCESS))
			analyse_function(typing, id, address);
		entry = key_table_get(&typing->instructions, { address, id, 0 });
		entry->decoded = true;
		entry->has_access = instruction.access;
		entry->copies = instruction.operation == OP_STRING_COPY;
		entry->found.shape.size = entry->found.shape.size ?: instruction.memory.size;
		if (instruction.flags & INSTRUCTION_STACK_ACCESS)
			entry->found.outcome = RECOVERY_STACK;
	}
	if (!entry->copies || access == ACCESS_LOAD)
		return entry;
	entry = key_table_get(&typing->instructions, { address, id, access });
	entry->has_access = true;
	/* With no word on which of its two operands is meant. */
	if (access != ACCESS_STORE)
		entry->found.outcome = RECOVERY_AMBIGUOUS;
	return entry;
}

static struct typed_access from_recovered(struct typing *typing, uint32_t binary,
					  const struct instruction_entry *entry)
{
	if (!entry)
		return untyped(UNTYPED_NO_CODE);
	if (!entry->has_access)
		return untyped(UNTYPED_NOT_MEMORY);
	switch (entry->found.outcome) {
	case RECOVERY_TYPED:
		return (struct typed_access){ .spot = entry->found.reading.spot,
					      .shape = entry->found.shape,
					      .alternative = entry->found.reading.alternative,
					      .via = entry->found.reading.via };
	case RECOVERY_AMBIGUOUS:
		return untyped(UNTYPED_AMBIGUOUS);
	case RECOVERY_STACK:
		return untyped(UNTYPED_STACK);
	case RECOVERY_GENERATED:
		return untyped(UNTYPED_GENERATED);
	default:
		return untyped(binary_set_debug_info(typing->binaries, binary)
				       ? UNTYPED_UNRESOLVED
				       : UNTYPED_NO_DEBUG_INFO);
	}
}

struct typed_access typing_of_instruction(struct typing *typing, uint32_t binary, uint64_t address,
					  enum access access)
{
	return from_recovered(typing, binary, find_instruction(typing, binary, address, access));
}

static bool read_global(struct typing *typing, const struct cell_key *cell,
			struct access_shape shape, struct reading *reading)
{
	struct debug_info *info =
		cell->data_binary == NO_ID
			? NULL
			: binary_set_debug_info(typing->binaries, cell->data_binary);
	struct static_variable variable = info ? debug_info_global_at(info, cell->data_address)
					       : (struct static_variable){ 0 };

	if (!variable.type)
		return false;
	struct fact fact =
		fact_make(variable.type, cell->data_address - variable.start, FACT_ALONE);

	return fact_read(&fact, shape, reading);
}

static bool is_misaligned(const struct reading *reading, uint64_t address)
{
	uint64_t alignment = gcd(reading->spot.type->alignment, reading->stride);

	return type_is_aggregate(reading->spot.type) &&
	       (address - reading->spot.offset) % alignment;
}

/* The sampled address is a fact; what the code suggests is only an inference. */
static struct typed_access check_against_address(struct typing *typing, const struct cell_key *cell,
						 const struct recovered_access *found,
						 struct typed_access access)
{
	const struct reading *inferred = access.spot.type ? &found->reading : NULL;
	struct reading global;

	if (read_global(typing, cell, found->shape, &global)) {
		bool agrees = inferred && readings_agree(&global, inferred);

		if (!agrees || inferred->alternative ||
		    (!type_is_aggregate(inferred->spot.type) &&
		     type_is_aggregate(global.spot.type)))
			return (struct typed_access){ .spot = global.spot, .shape = found->shape };
	}
	return inferred && is_misaligned(inferred, cell->data_address) ? untyped(UNTYPED_UNRESOLVED)
								       : access;
}

struct typed_access typing_of_cell(struct typing *typing, const struct cell_key *cell)
{
	const struct catalog *catalog = &typing->profile->catalog;
	const struct catalog_function *function = &catalog->functions.at[cell->function];
	enum event_role role = catalog->events.at[cell->event].role;
	static const enum untyped_reason without_instruction[BLAME_COUNT] = {
		[BLAME_IMPRECISE] = UNTYPED_IMPRECISE,	 [BLAME_RETURN] = UNTYPED_STACK,
		[BLAME_NOT_MEMORY] = UNTYPED_NOT_MEMORY, [BLAME_AMBIGUOUS] = UNTYPED_AMBIGUOUS,
		[BLAME_NO_CODE] = UNTYPED_NO_CODE,
	};

	if (!blame_names_instruction(cell->blame))
		return untyped(without_instruction[cell->blame]);
	if (function->key.unread)
		return untyped(UNTYPED_NO_CODE);
	uint32_t binary = function->key.binary;
	enum access access = role == ROLE_LOADS	   ? ACCESS_LOAD
			     : role == ROLE_STORES ? ACCESS_STORE
						   : ACCESS_LOAD | ACCESS_STORE;
	const struct instruction_entry *entry =
		find_instruction(typing, binary, cell->address + cell->blame_offset, access);
	struct typed_access typed = from_recovered(typing, binary, entry);

	if (!cell->data_address || !entry || !entry->has_access ||
	    entry->found.outcome == RECOVERY_STACK)
		return typed;
	return check_against_address(typing, cell, &entry->found, typed);
}

const char *typing_type_label(struct typing *typing, const struct typed_access *access)
{
	const struct type *type = access->spot.type;
	AUTO_FREE char *label = NULL;

	if (!type)
		label = must_format("(%s)", untyped_reason_name(access->reason));
	else if (access->via)
		label = must_format("%s, via %s", type->name, access->via);
	return catalog_printable(&typing->profile->catalog, label ?: type->name);
}

static void append_members(byte_buffer *label, struct spot spot, struct access_shape shape,
			   bool after_dot)
{
	AUTO_VECTOR member_hit_vector hits = { 0 };
	size_t listed = 0;

	layout_members_hit(spot, shape, &hits);
	if (hits.count == 1 || (hits.count == 2 && hits.at[0].member == hits.at[1].member)) {
		const struct member *member = hits.at->member;
		bool named = *member->name && !member->is_base;

		if (named)
			buffer_printf(label, "%s%s", after_dot ? "" : ".", member->name);
		if (hits.count == 1)
			append_members(label, hits.at->spot, shape, after_dot && !named);
		return;
	}
	vector_each(hit, &hits) {
		if (hit > hits.at && hit[-1].member == hit->member)
			continue;
		buffer_printf(label, "%s",
			      listed	  ? (spot.type->kind == TYPE_UNION ? "|" : "+")
			      : after_dot ? "{"
					  : ".{");
		if (listed++ == MOST_MEMBERS_LISTED) {
			buffer_printf(label, "...");
			break;
		}
		if (*hit->member->name)
			buffer_printf(label, "%s", hit->member->name);
		else
			append_members(label, hit->spot, shape, true);
	}
	buffer_printf(label, "%s", listed ? "}" : "");
}

const char *typing_member_label(struct typing *typing, const struct typed_access *access)
{
	const char *type = typing_type_label(typing, access);
	struct spot spot = access->spot;
	AUTO_VECTOR byte_buffer first = { 0 }, second = { 0 };

	if (!spot.type)
		return type;
	append_members(&first, spot, access->shape, false);
	spot.offset += access->alternative;
	append_members(&second, spot, access->shape, false);
	bool differ = strcmp(buffer_string(&first), buffer_string(&second)) && first.count &&
		      second.count;
	AUTO_FREE char *label =
		differ ? must_format("%s.{%s|%s}", type, first.at + 1, second.at + 1)
		       : must_format("%s%s", type, first.at);

	return catalog_printable(&typing->profile->catalog, label);
}

uint32_t typing_subject_id(struct typing *typing, const struct typed_access *access,
			   const char *label)
{
	const struct type *type = access->spot.type;

	return key_table_intern(&typing->subjects,
				{ label, type ? type->identity : 0, type ? type->origin : NO_ID });
}

struct typed_subject typing_subject(const struct typing *typing, uint32_t id)
{
	return typing->subjects.at[id].key;
}
