#include "format/prec/code_pack.h"

enum {
	TABLE_BINARIES,
	TABLE_TEXTS,
	TABLE_TYPES,
	TABLE_MEMBERS,
	TABLE_FUNCTIONS,
	TABLE_INSTRUCTIONS,
	TABLE_ACCESSES,
	TABLE_CALLS
};

static const struct field_schema binaries_fields[] = {
	TEXT(packed_binary, name),
	TEXT(packed_binary, build_id),
	NUMBER(packed_binary, flags, OFFSET),
	TEXT(packed_binary, packer),
};

static const struct field_schema texts_fields[] = {
	TEXT(packed_text, text),
};

static const struct field_schema types_fields[] = {
	TEXT(packed_type, name),
	TEXT(packed_type, alias),
	TEXT(packed_type, declared_in),
	NUMBER(packed_type, kind, OFFSET),
	BELOW(packed_type, is_byte, 2),
	ROW(packed_type, origin, BINARIES, OFFSET),
	OPTIONAL_ROW(packed_type, element, TYPES, OFFSET),
	NUMBER(packed_type, member_count, OFFSET),
	NUMBER(packed_type, declared_alignment, OFFSET),
	NUMBER(packed_type, size, OFFSET),
	NUMBER(packed_type, count, OFFSET),
	NUMBER(packed_type, identity, OFFSET),
	TEXT(packed_type, bases),
	BELOW(packed_type, hides_casts, 2),
	NUMBER(packed_type, source, OFFSET),
};

static const struct field_schema members_fields[] = {
	TEXT(packed_member, name),
	TEXT(packed_member, type_name),
	ROW(packed_member, type, TYPES, OFFSET),
	NUMBER(packed_member, offset, DELTA),
	NUMBER(packed_member, size, OFFSET),
	BELOW(packed_member, bit_size, 129),
	BELOW(packed_member, bit_offset, 8),
	BELOW(packed_member, is_base, 2),
	NUMBER(packed_member, declared_alignment, OFFSET),
	TEXT(packed_member, declaration),

};

static const struct field_schema functions_fields[] = {
	NUMBER(packed_function, recorded, DELTA),
	BELOW(packed_function, unread, 2),
	NUMBER(packed_function, address, DELTA),
	NUMBER(packed_function, start, DELTA),
	TEXT(packed_function, name),
	BELOW(packed_function, is_shared, 2),
};

static const struct field_schema instructions_fields[] = {
	NUMBER(packed_instruction, address, DELTA),
	NUMBER(packed_instruction, length, OFFSET),
	NUMBER(packed_instruction, flags, OFFSET),
	SIGNED(packed_instruction, target),
	TEXT(packed_instruction, text),
	TEXT(packed_instruction, intel_text),
};

static const struct field_schema accesses_fields[] = {
	NUMBER(packed_access, address, DELTA),
	NUMBER(packed_access, operand, OFFSET),
	NUMBER(packed_access, outcome, OFFSET),
	NUMBER(packed_access, value_class, OFFSET),
	BELOW(packed_access, size, 1 << 16),
	NUMBER(packed_access, bits, OFFSET),
	OPTIONAL_ROW(packed_access, type, TYPES, OFFSET),
	NUMBER(packed_access, offset, OFFSET),
	NUMBER(packed_access, stride, OFFSET),
	NUMBER(packed_access, alternative, OFFSET),
	OPTIONAL_ROW(packed_access, via, TEXTS, OFFSET),
	BELOW(packed_access, stores, 2),
	NUMBER(packed_access, visit, DELTA),
	BELOW(packed_access, motion, 3),
	OPTIONAL_ROW(packed_access, calling_binary, BINARIES, OFFSET),
	NUMBER(packed_access, call, OFFSET),
	OPTIONAL_ROW(packed_access, routine, TEXTS, OFFSET),
	BELOW(packed_access, wraps_at, 1 << 16),
};

static const struct field_schema calls_fields[] = {
	OPTIONAL_ROW(packed_call, parent, CALLS, OFFSET),
	ROW(packed_call, name, TEXTS, OFFSET),
	OPTIONAL_ROW(packed_call, file, TEXTS, OFFSET),
	NUMBER(packed_call, line, OFFSET),
};

static const struct field_schema lines_fields[] = {
	NUMBER(packed_line, address, DELTA),
	OPTIONAL_ROW(packed_line, file, TEXTS, OFFSET),
	NUMBER(packed_line, line, OFFSET),
	OPTIONAL_ROW(packed_line, source, TEXTS, DELTA),
	OPTIONAL_ROW(packed_line, call, CALLS, DELTA),
};

static const struct field_schema globals_fields[] = {
	NUMBER(packed_global, start, DELTA),
	ROW(packed_global, type, TYPES, OFFSET),
	TEXT(packed_global, name),
};

static const struct field_schema ties_fields[] = {
	NUMBER(packed_tie, identity, DELTA),
	NUMBER(packed_tie, start, OFFSET),
	NUMBER(packed_tie, end, OFFSET),
	BELOW(packed_tie, bond, 3),
};

static const struct field_schema candidates_fields[] = {
	NUMBER(packed_candidate, sampled, DELTA),
	SIGNED(packed_candidate, distance),
};

#define called_accesses_fields accesses_fields
#define PACK_TABLE(member) TABLE(code_pack, member, BATCH_MAX_ROWS)

static const struct table_schema tables[] = {
	PACK_TABLE(binaries),	     PACK_TABLE(texts),	    PACK_TABLE(types),
	PACK_TABLE(members),	     PACK_TABLE(functions), PACK_TABLE(instructions),
	PACK_TABLE(accesses),	     PACK_TABLE(calls),	    PACK_TABLE(lines),
	PACK_TABLE(globals),	     PACK_TABLE(ties),	    PACK_TABLE(candidates),
	PACK_TABLE(called_accesses),
};

static const struct schema schema = { tables, ARRAY_SIZE(tables), 3 };

void code_pack_encode(struct table_codec *codec, const struct code_pack *pack, byte_buffer *out)
{
	tables_encode(codec, &schema, pack, out);
}

static bool types_are_sound(const struct code_pack *pack)
{
	size_t next_member = 0;

	for (size_t i = 0; i < pack->types.count; i++) {
		const struct packed_type *type = &pack->types.at[i];

		if ((type->element != NO_ID && type->element >= i) ||
		    type->member_count > pack->members.count - next_member)
			return false;
		for (size_t end = next_member + type->member_count; next_member < end;
		     next_member++)
			if (pack->members.at[next_member].type >= i)
				return false;
	}
	return true;
}

struct error *code_pack_decode(struct table_codec *codec, const void *payload, size_t size,
			       enum pack_part part, struct code_pack *pack)
{
	unsigned unread =
		part == PACK_NAMES ? ~(unsigned)(BIT(TABLE_BINARIES) | BIT(TABLE_FUNCTIONS)) : 0;

	TRY(tables_decode(
		codec, &schema, cursor_over(payload, size),
		(struct table_destination){ pack, &pack->strings, .unread_tables = unread }));
	for (size_t i = 0; i < pack->calls.count; i++)
		if (pack->calls.at[i].parent != NO_ID && pack->calls.at[i].parent >= i)
			return error_new("an inlined call contains itself");
	if (!pack->binaries.count)
		return error_new("a pack names no binary");
	return types_are_sound(pack) ? NULL : error_new("a packed type contains itself");
}

void code_pack_free(struct code_pack *pack)
{
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		free(((struct table_rows *)table_in(pack, &tables[i]))->at);
	arena_free(&pack->strings);
	*pack = (struct code_pack){ 0 };
}
