#include "report/workspace/typing.h"

#include "common/base/buffer.h"
#include "report/profile/demangle.h"

enum {
	MOST_MEMBERS_LISTED = 4
};

/* The labels of one kind of access, which many cells have. Either may be NULL as yet. */
struct known_labels {
	struct {
		const struct type *type;
		const char *via;
		const char *routine;
		int64_t offset;
		struct access_shape shape;
		uint32_t alternative;
		uint16_t at_end;
		uint16_t reason;
	} key;
	const char *type;
	const char *member;
};

struct typing {
	struct profile *profile;
	struct code_index *code;
	KEY_SET(struct typed_subject) subjects;
	KEY_TABLE(struct known_labels) labels;
};

static const struct {
	const char *name;
	const char *meaning;
} reasons[UNTYPED_REASON_COUNT] = {
	[UNTYPED_NOT_MEMORY] = { "not-memory", "the instruction accesses no memory" },
	[UNTYPED_STACK] = { "stack", "push, pop, call, return, or a slot with no name" },
	[UNTYPED_GENERATED] = { "generated", "the GOT, or a jump table" },
	[UNTYPED_NO_CODE] = { "no-code", "the code can't be read" },
	[UNTYPED_NO_DEBUG_INFO] = { "no-debug-info", "no usable DWARF or BTF was found" },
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

struct typing *typing_create(struct profile *profile, struct code_index *code)
{
	struct typing *typing = NEW(struct typing);

	typing->profile = profile;
	typing->code = code;
	return typing;
}

void typing_destroy(struct typing *typing)
{
	if (!typing)
		return;
	key_table_free(&typing->subjects);
	key_table_free(&typing->labels);
	free(typing);
}

static struct typed_access untyped(enum untyped_reason reason)
{
	return (struct typed_access){ .reason = reason };
}

static struct typed_access from_recovered(struct typing *typing, uint32_t binary,
					  const struct recovered_access *found)
{
	switch (found->outcome) {
	case RECOVERY_TYPED:
		return (struct typed_access){ .spot = found->reading.spot,
					      .shape = found->shape,
					      .alternative = found->reading.alternative,
					      .via = found->reading.via,
					      .routine = found->routine };
	case RECOVERY_AMBIGUOUS:
		return untyped(UNTYPED_AMBIGUOUS);
	case RECOVERY_STACK:
		return untyped(UNTYPED_STACK);
	case RECOVERY_GENERATED:
		return untyped(UNTYPED_GENERATED);
	case RECOVERY_NOT_MEMORY:
		return untyped(UNTYPED_NOT_MEMORY);
	case RECOVERY_NO_CODE:
		return untyped(UNTYPED_NO_CODE);
	default:
		return untyped(code_has_debug_info(typing->code, binary) ? UNTYPED_UNRESOLVED
									 : UNTYPED_NO_DEBUG_INFO);
	}
}

struct typed_access typing_of_instruction(struct typing *typing, uint32_t binary, uint64_t address,
					  enum access access)
{
	struct recovered_access found = code_access_at(typing->code, binary, address, access);

	return from_recovered(typing, binary, &found);
}

static bool read_global(struct typing *typing, const struct cell_key *cell,
			struct access_shape shape, struct reading *reading)
{
	if (cell->data_binary == NO_ID)
		return false;
	struct static_variable variable =
		code_global_at(typing->code, cell->data_binary, cell->data_address);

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

struct typed_access typing_with_caller(struct typing *typing, const struct cell_key *cell)
{
	const struct catalog *catalog = &typing->profile->catalog;
	const struct catalog_function *function = &catalog->functions.at[cell->function];
	static const enum untyped_reason without_instruction[BLAME_COUNT] = {
		[BLAME_IMPRECISE] = UNTYPED_IMPRECISE,	 [BLAME_RETURN] = UNTYPED_STACK,
		[BLAME_NOT_MEMORY] = UNTYPED_NOT_MEMORY, [BLAME_AMBIGUOUS] = UNTYPED_AMBIGUOUS,
		[BLAME_NO_CODE] = UNTYPED_NO_CODE,
	};

	if (!blame_names_instruction(cell->blame) &&
	    (cell->blame != BLAME_AMBIGUOUS || function->key.unread))
		return untyped(without_instruction[cell->blame]);
	if (cell->flags & (SITE_ON_STACK | SITE_IN_SKIPPED_CODE))
		return untyped(cell->flags & SITE_ON_STACK ? UNTYPED_STACK : UNTYPED_GENERATED);
	if (function->key.unread)
		return untyped(UNTYPED_NO_CODE);
	uint32_t binary = function->key.binary;
	struct recovered_access found = code_access_of_cell(typing->code, cell, false);
	struct typed_access typed = from_recovered(typing, binary, &found);

	/* A string routine may have gone any distance from where its caller pointed. */
	if (!cell->data_address || !found.shape.size || found.outcome == RECOVERY_STACK ||
	    found.routine)
		return typed;
	return check_against_address(typing, cell, &found, typed);
}

const char *typing_lead(struct typing *typing, const struct cell_key *cell, const struct type *type)
{
	struct recovered_access found = code_access_of_cell(typing->code, cell, true);

	return found.outcome == RECOVERY_TYPED && type_same(found.reading.spot.type, type) &&
			       found.reading.via
		       ? catalog_printable(&typing->profile->catalog, found.reading.via)
		       : NULL;
}

struct typed_access typing_of_cell(struct typing *typing, const struct cell_key *cell)
{
	struct cell_key alone = *cell;

	if (cell->blame == BLAME_AMBIGUOUS)
		return untyped(UNTYPED_AMBIGUOUS);
	alone.caller_offset = 0;
	return typing_with_caller(typing, &alone);
}

static const char *spell_type(struct typing *typing, const struct typed_access *access)
{
	const struct type *type = access->spot.type;
	struct catalog *catalog = &typing->profile->catalog;
	AUTO_VECTOR byte_buffer label = { 0 };

	if (type && type_is_aggregate(type))
		return catalog_printable(catalog, type->name);
	if (type)
		buffer_printf(&label, "%s", type->name);
	else
		buffer_printf(&label, "(%s)", untyped_reason_name(access->reason));
	if (access->via)
		buffer_printf(&label, ", via %s", access->via);
	if (access->routine)
		buffer_printf(&label, ", in %s", typing_routine_name(typing, access));
	return catalog_printable(catalog, buffer_string(&label));
}

const char *typing_routine_name(struct typing *typing, const struct typed_access *access)
{
	AUTO_FREE char *name = access->routine ? demangle(access->routine) : NULL;

	return name ? catalog_printable(&typing->profile->catalog, name) : NULL;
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
		/* Any bitfield, or any of a union's, may be the one that was meant. */
		if (listed++ >= MOST_MEMBERS_LISTED && spot.type->kind != TYPE_UNION &&
		    !hit->member->bit_size) {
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

static const char *spell_member(struct typing *typing, const struct typed_access *access)
{
	const char *type = spell_type(typing, access);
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

static struct known_labels *labels_of(struct typing *typing, const struct typed_access *access)
{
	return key_table_get(&typing->labels,
			     { access->spot.type, access->via, access->routine, access->spot.offset,
			       access->shape, access->alternative, access->spot.at_end,
			       access->reason });
}

const char *typing_type_label(struct typing *typing, const struct typed_access *access)
{
	struct known_labels *known = labels_of(typing, access);

	return known->type = known->type ?: spell_type(typing, access);
}

const char *typing_member_label(struct typing *typing, const struct typed_access *access)
{
	struct known_labels *known = labels_of(typing, access);

	return known->member = known->member ?: spell_member(typing, access);
}

uint32_t typing_subject_id(struct typing *typing, const struct typed_access *access,
			   const char *label)
{
	const struct type *type = access->spot.type;

	return key_table_intern(&typing->subjects,
				{ label, type ? type->identity : 0,
				  type ? code_binary_of_type(typing->code, type) : NO_ID });
}

struct typed_subject typing_subject(const struct typing *typing, uint32_t id)
{
	return typing->subjects.at[id].key;
}
