/* Answers the questions of code.h from the packs that a recording carries. */
#include <inttypes.h>

#include "format/prec/code_pack.h"
#include "report/binaries/code_source.h"

struct opened_pack {
	struct code_pack names; /* PACK_NAMES */
	struct cursor unread;	/* the payload, until it has been decoded into `tables` */
	struct code_pack tables;
	uint32_t recording;
	struct type *types;
	struct member *members;
};

static uint32_t catalog_id(const struct catalog *catalog, const struct opened_pack *pack,
			   const struct packed_binary *binary)
{
	return catalog_find_binary(catalog, string_table_find(&catalog->strings, binary->name),
				   string_table_find(&catalog->strings, binary->build_id),
				   pack->recording);
}

static void build_members(struct opened_pack *pack, struct type *type, size_t first)
{
	type->members = pack->members + first;
	for (size_t i = 0; i < type->member_count; i++) {
		const struct packed_member *row = &pack->tables.members.at[first + i];

		type->members[i] = (struct member){
			.name = row->name,
			.type_name = row->type_name,
			.type = &pack->types[row->type],
			.offset = MIN(row->offset, MAX_TYPE_SIZE),
			.size = MIN(row->size, MAX_TYPE_SIZE),
			.bit_size = row->bit_size,
			.bit_offset = row->bit_offset,
			.is_base = row->is_base,
			.declared_alignment = row->declared_alignment,
			.declaration = row->declaration,
		};
	}
}

static void build_types(struct opened_pack *pack, const struct catalog *catalog, uint32_t subject)
{
	const struct code_pack *tables = &pack->tables;
	size_t next_member = 0;

	pack->types = must_calloc(tables->types.count, sizeof(*pack->types));
	pack->members = must_calloc(tables->members.count, sizeof(*pack->members));
	for (size_t i = 0; i < tables->types.count; i++) {
		const struct packed_type *row = &tables->types.at[i];
		uint32_t origin = catalog_id(catalog, pack, &tables->binaries.at[row->origin]);
		bool is_sound = row->kind <= TYPE_FUNCTION &&
				(row->kind != TYPE_ARRAY || row->element != NO_ID);
		struct type *type = &pack->types[i];

		*type = (struct type){
			.kind = is_sound ? row->kind : TYPE_OPAQUE,
			.name = row->name,
			.alias = *row->alias ? row->alias : NULL,
			.declared_in = *row->declared_in ? row->declared_in : NULL,
			.bases = *row->bases ? row->bases : NULL,
			.size = MIN(row->size, MAX_TYPE_SIZE),
			.origin = origin == NO_ID ? subject : origin,
			.is_byte = row->is_byte,
			.hides_casts = row->hides_casts,
			.source = row->source,
			.element = row->element == NO_ID ? NULL : &pack->types[row->element],
			.count = row->count,
			.member_count = row->member_count,
			.declared_alignment = row->declared_alignment,
		};
		build_members(pack, type, next_member);
		next_member += row->member_count;
		type_finish(type, 0);
		type->identity = row->identity;
	}
}

const char *pack_packer(const struct opened_pack *pack)
{
	return pack->names.binaries.at->packer;
}

void pack_destroy(struct opened_pack *pack)
{
	code_pack_free(&pack->names);
	code_pack_free(&pack->tables);
	free(pack->types);
	free(pack->members);
	free(pack);
}

/* Leaves `tables` empty if the payload is damaged. */
static void decode(struct cursor payload, enum pack_part part, struct code_pack *tables)
{
	AUTO(table_codec_free) struct table_codec codec = { 0 };

	if (error_discard(
		    code_pack_decode(&codec, payload.at, cursor_left(&payload), part, tables)))
		code_pack_free(tables);
}

struct opened_pack *pack_open(const struct recorded_chunk *chunk, const struct catalog *catalog,
			      uint32_t *binary)
{
	struct opened_pack *pack = NEW(struct opened_pack);

	pack->recording = chunk->recording;
	pack->unread = cursor_over(chunk->payload.at, chunk->payload.count);
	decode(pack->unread, PACK_NAMES, &pack->names);
	*binary = pack->names.binaries.count ? catalog_id(catalog, pack, pack->names.binaries.at)
					     : NO_ID;
	if (*binary != NO_ID)
		return pack;
	pack_destroy(pack);
	return NULL;
}

static void read_tables(const struct code_source *self)
{
	vector_each(pack, &self->packs) {
		if (!cursor_left(&(*pack)->unread))
			continue;
		decode((*pack)->unread, PACK_WHOLE, &(*pack)->tables);
		build_types(*pack, &self->files->profile->catalog, self->binary);
		(*pack)->unread = cursor_over(NULL, 0);
	}
}

static bool has_flag(const struct code_source *self, enum packed_binary_flag flag)
{
	vector_each(pack, &self->packs)
		if ((*pack)->names.binaries.at->flags & flag)
			return true;
	return false;
}

static bool has_file(const struct code_source *self)
{
	return has_flag(self, PACKED_HAS_FILE);
}

static bool has_debug_info(const struct code_source *self)
{
	return has_flag(self, PACKED_HAS_DEBUG_INFO);
}

/* Loops over the rows of `table` whose `field` is `wanted`, in all of a source's packs. */
#define each_row(pack, row, source, table, field, wanted)                                          \
	vector_each(pack, &(source)->packs)                                                        \
		for (size_t row = vector_partition_point(item_, &(*pack)->table,                   \
							 item_->field < (wanted));                 \
		     row < (*pack)->table.count && (*pack)->table.at[row].field == (wanted);       \
		     row++)

static const char *text_of(const struct opened_pack *pack, uint32_t row)
{
	return row == NO_ID ? NULL : pack->tables.texts.at[row].text;
}

static struct found_function find_function(const struct code_source *self, uint64_t address,
					   bool unread)
{
	each_row(pack, i, self, names.functions, recorded, address) {
		const struct packed_function *row = &(*pack)->names.functions.at[i];

		if (row->unread == unread)
			return (struct found_function){ row->name, row->start, row->address };
	}
	return (struct found_function){ 0 };
}

static const char *shared_name(const struct code_source *self, uint64_t start)
{
	each_row(pack, i, self, names.functions, recorded, start)
		if ((*pack)->names.functions.at[i].is_shared)
			return (*pack)->names.functions.at[i].name;
	return NULL;
}

static void list_candidates(const struct code_pack *tables, struct listing *listing)
{
	uint64_t first = listing->instructions.at->address,
		 last = vector_last(&listing->instructions).address;

	for (size_t i = vector_partition_point(row, &tables->candidates, row->sampled < first);
	     i < tables->candidates.count && tables->candidates.at[i].sampled <= last; i++) {
		const struct packed_candidate *row = &tables->candidates.at[i];

		vector_push(&listing->candidates, { row->sampled, row->sampled + row->distance });
	}
}

static const char *with_target(struct listing *listing, const char *text, uint64_t target)
{
	const char *mark = strstr(text, PACKED_TARGET);

	return mark ? arena_format(&listing->strings, "%.*s%#" PRIx64 "%s", (int)(mark - text),
				   text, target, mark + 1)
		    : text;
}

static void list_function(const struct code_source *self, uint64_t start, struct listing *listing)
{
	read_tables(self);
	each_row(pack, first, self, tables.instructions, address, start) {
		const struct code_pack *tables = &(*pack)->tables;

		for (size_t i = first;
		     i < tables->instructions.count &&
		     (i == first || !(tables->instructions.at[i].flags & LISTED_FIRST));
		     i++) {
			const struct packed_instruction *row = &tables->instructions.at[i];

			uint64_t target = row->target == INT32_MIN ? 0 : row->address + row->target;
			bool has_intel = listing->needs_intel_text && *row->intel_text;

			vector_push(&listing->instructions,
				    { row->address, target, row->length, row->flags,
				      with_target(listing, row->text, target),
				      has_intel ? with_target(listing, row->intel_text, target)
						: NULL });
		}
		list_candidates(tables, listing);
		return;
	}
}

static struct recovered_access unpack_access(const struct opened_pack *pack,
					     const struct packed_access *row)
{
	struct type *type = row->type == NO_ID ? NULL : &pack->types[row->type];

	return (struct recovered_access){
		.outcome = row->outcome == RECOVERY_TYPED && !type ? RECOVERY_FAILED : row->outcome,
		.shape = { row->bits, row->size, row->value_class, !row->stores, row->wraps_at },
		.reading = { .spot = { type, MIN(row->offset, MAX_TYPE_SIZE), true },
			     .via = text_of(pack, row->via),
			     .stride = row->stride,
			     .alternative = row->alternative },
		.route = { row->visit, row->motion },
		.stores = row->stores,
		.routine = text_of(pack, row->routine),
	};
}

static struct recovered_access access_at(const struct code_source *self, uint64_t address,
					 enum access access)
{
	struct recovered_access found = { .outcome = RECOVERY_NO_CODE };

	read_tables(self);
	/* The row for loads stands for the others, unless they have rows of their own behind it. */
	each_row(pack, i, self, tables.accesses, address, address) {
		const struct packed_access *row = &(*pack)->tables.accesses.at[i];

		if (row->operand == ACCESS_LOAD || row->operand == access)
			found = unpack_access(*pack, row);
	}
	return found;
}

static struct recovered_access ask_caller(const struct code_source *self, uint64_t address,
					  const struct call_query *query,
					  struct recovered_access own)
{
	read_tables(self);
	each_row(pack, i, self, tables.called_accesses, address, address) {
		const struct code_pack *tables = &(*pack)->tables;
		const struct packed_access *row = &tables->called_accesses.at[i];

		if (row->operand == query->access && row->call == query->call.address &&
		    row->calling_binary != NO_ID &&
		    catalog_id(&self->files->profile->catalog, *pack,
			       &tables->binaries.at[row->calling_binary]) == query->call.binary)
			return unpack_access(*pack, row);
	}
	return own;
}

static void explain_access(const struct code_source *self, uint64_t address, string_vector *lines)
{
	(void)self;
	(void)address;
	vector_push(lines, must_strdup("a pack keeps the answer, but not how it was found"));
}

static struct static_variable global_at(const struct code_source *self, uint64_t address)
{
	read_tables(self);
	vector_each(pack, &self->packs) {
		size_t after = vector_partition_point(global, &(*pack)->tables.globals,
						      global->start <= address);
		const struct packed_global *row =
			after ? &(*pack)->tables.globals.at[after - 1] : NULL;

		if (row && address - row->start < (*pack)->types[row->type].size)
			return (struct static_variable){ &(*pack)->types[row->type], row->start,
							 row->name };
	}
	return (struct static_variable){ 0 };
}

static void order_evidence(const struct code_source *self, struct order_evidence *evidence)
{
	read_tables(self);
	evidence->is_known = has_flag(self, PACKED_HAS_TIES);
	evidence->may_share = has_flag(self, PACKED_MAY_SHARE);
	vector_each(pack, &self->packs)
		vector_each(row, &(*pack)->tables.ties)
			vector_push(&evidence->ties,
				    { row->identity, row->start, row->end, row->bond });
}

static bool has_own_lines(const struct code_source *self)
{
	read_tables(self);
	vector_each(pack, &self->packs)
		vector_each(row, &(*pack)->tables.lines)
			if (row->line)
				return true;
	return false;
}

static struct source_line line_at(const struct code_source *self, uint64_t address)
{
	read_tables(self);
	each_row(pack, i, self, tables.lines, address, address)
		return (struct source_line){ .file = text_of(*pack,
							     (*pack)->tables.lines.at[i].file),
					     .line = (*pack)->tables.lines.at[i].line };
	return (struct source_line){ 0 };
}

static const char *source_at(const struct code_source *self, uint64_t address)
{
	read_tables(self);
	each_row(pack, i, self, tables.lines, address, address)
		if ((*pack)->tables.lines.at[i].source != NO_ID)
			return text_of(*pack, (*pack)->tables.lines.at[i].source);
	return source_text_for_pack(&self->files->sources, line_at(self, address));
}

static void append_calls(const struct opened_pack *pack, uint32_t innermost, int room,
			 inlined_call_vector *calls)
{
	if (innermost == NO_ID || !room)
		return;
	const struct packed_call *row = &pack->tables.calls.at[innermost];

	append_calls(pack, row->parent, room - 1, calls);
	vector_push(calls, { text_of(pack, row->name),
			     { .file = text_of(pack, row->file), .line = row->line } });
}

static void inlined_at(const struct code_source *self, uint64_t address, inlined_call_vector *calls)
{
	read_tables(self);
	each_row(pack, i, self, tables.lines, address, address) {
		if ((*pack)->tables.lines.at[i].call != NO_ID) {
			append_calls(*pack, (*pack)->tables.lines.at[i].call, MAX_STACK_DEPTH,
				     calls);
			return;
		}
	}
}

const struct code_source_ops packed_code_ops = {
	.has_file = has_file,
	.has_debug_info = has_debug_info,
	.has_own_lines = has_own_lines,
	.find_function = find_function,
	.shared_name = shared_name,
	.list_function = list_function,
	.access_at = access_at,
	.ask_caller = ask_caller,
	.explain_access = explain_access,
	.global_at = global_at,
	.order_evidence = order_evidence,
	.line_at = line_at,
	.source_at = source_at,
	.inlined_at = inlined_at,
};
