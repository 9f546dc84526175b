#include "report/binaries/pack_builder.h"

#include <inttypes.h>

#include "format/prec/code_pack.h"
#include "report/binaries/late_names.h"

/* Well under what a chunk may hold, with room for the largest function and type. */
enum {
	ROWS_IN_A_PACK = 100000
};

enum need_kind {
	NEED_SHARED_NAME, /* first, so that its row is the one found */
	NEED_NAME,
	NEED_NAME_AT_OFFSET,
	NEED_FUNCTION, /* its instructions, with their lines and types */
	NEED_FRAME,    /* the line, and the calls that were inlined */
	NEED_ACCESS,
	NEED_CALLED_ACCESS,
	NEED_GLOBAL,
	NEED_TIES,
};

struct need {
	uint64_t address;
	uint32_t binary;
	uint32_t kind; /* enum need_kind */
	/* For NEED_CALLED_ACCESS. */
	uint64_t call;
	uint32_t calling_binary;
	uint32_t operand;
};

struct listed_need {
	struct need key;
	const struct cell_key *cell; /* for NEED_CALLED_ACCESS: one of those that have it */
};

/* Each unit has its own copy of a type; one will do. */
struct type_entry {
	struct type_key {
		uint64_t identity;
		const char *name;
		uint64_t origin;
	} key;
	uint32_t row;
};

struct packing {
	struct profile *profile;
	struct code_index *code;
	KEY_TABLE(struct listed_need) needs;

	uint32_t binary;
	struct code_pack pack;
	KEY_SET(uint32_t) origins;
	KEY_SET(const char *) texts;
	KEY_SET(struct packed_call) calls;
	KEY_TABLE(struct type_entry) types;
	KEY_SET(uint64_t) lined;
	KEY_SET(uint64_t) accessed;
	KEY_SET(uint64_t) globals;
};

static uint32_t text_row(struct packing *p, const char *text)
{
	if (!text)
		return NO_ID;
	const char *kept = string_table_intern(&p->profile->catalog.strings, text);
	uint32_t row = key_table_intern(&p->texts, kept);

	if (row == p->pack.texts.count)
		vector_push(&p->pack.texts, { kept });
	return row;
}

static uint32_t binary_row(struct packing *p, uint32_t id)
{
	const struct catalog_binary *binary = &p->profile->catalog.binaries.at[id];
	uint32_t row = key_table_intern(&p->origins, id);

	if (row == p->pack.binaries.count)
		vector_push(
			&p->pack.binaries,
			{ binary->key.name, binary->key.build_id,
			  (code_has_file(p->code, id) ? PACKED_HAS_FILE : 0) |
				  (code_has_debug_info(p->code, id) ? PACKED_HAS_DEBUG_INFO : 0),
			  PREC_VERSION });
	return row;
}

static uint32_t type_row(struct packing *p, const struct type *type)
{
	if (!type)
		return NO_ID;
	struct type_key key = { type->identity, type->name, type->origin };
	const struct type_entry *known = key_table_find(&p->types, key);

	if (known)
		return known->row;
	uint32_t element = type_row(p, type->element);

	/* A type's own members must lie together, so those of their types go first. */
	for (size_t i = 0; i < type->member_count; i++)
		type_row(p, type->members[i].type);
	for (const struct member *m = type->members; m && m < type->members + type->member_count;
	     m++)
		vector_push(&p->pack.members,
			    { m->name, m->type_name, type_row(p, m->type), m->offset, m->size,
			      m->bit_size, m->bit_offset, m->is_base, m->declared_alignment,
			      m->declaration });
	vector_push(&p->pack.types,
		    {
			    .name = type->name,
			    .alias = type->alias ?: "",
			    .declared_in = type->declared_in ?: "",
			    .bases = type->bases ?: "",
			    .kind = type->kind,
			    .is_byte = type->is_byte,
			    .hides_casts = type->hides_casts,
			    .source = type->source,
			    .origin = binary_row(p, code_binary_of_type(p->code, type)),
			    .element = element,
			    .member_count = type->member_count,
			    .declared_alignment = type->declared_alignment,
			    .size = type->size,
			    .count = type->count,
			    .identity = type->identity,
		    });
	return key_table_get(&p->types, key)->row = p->pack.types.count - 1;
}

static struct packed_access pack_access(struct packing *p, uint64_t address, enum access operand,
					struct recovered_access found)
{
	struct reading reading =
		found.outcome == RECOVERY_TYPED ? found.reading : (struct reading){ 0 };

	return (struct packed_access){
		.address = address,
		.operand = operand,
		.outcome = found.outcome,
		.value_class = found.shape.value_class,
		.size = found.shape.size,
		.bits = found.shape.bits,
		.type = type_row(p, reading.spot.type),
		.offset = reading.spot.offset,
		.stride = reading.stride,
		.alternative = reading.alternative,
		.via = text_row(p, reading.via),
		.stores = found.stores,
		.visit = found.route.visit,
		.motion = found.route.motion,
		.wraps_at = found.shape.wraps_at,
		.calling_binary = NO_ID,
		.routine = text_row(p, found.routine),
	};
}

static struct packed_access access_row(struct packing *p, uint64_t address, enum access operand)
{
	return pack_access(p, address, operand,
			   code_access_at(p->code, p->binary, address, operand));
}

static void add_called_access(struct packing *p, struct need need, const struct cell_key *cell)
{
	struct packed_access row = pack_access(p, need.address, need.operand,
					       code_access_of_cell(p->code, cell, true));

	row.calling_binary = binary_row(p, need.calling_binary);
	row.call = need.call;
	vector_push(&p->pack.called_accesses, row);
}

static void add_access(struct packing *p, uint64_t address)
{
	bool added;

	key_table_add(&p->accessed, &added, address);
	if (!added)
		return;
	struct packed_access load = access_row(p, address, ACCESS_LOAD);

	vector_push(&p->pack.accesses, load);
	for (enum access operand = ACCESS_STORE; operand <= (ACCESS_LOAD | ACCESS_STORE);
	     operand++) {
		struct packed_access other = access_row(p, address, operand);

		if (other.outcome != load.outcome || other.type != load.type ||
		    other.offset != load.offset || other.via != load.via ||
		    other.stores != load.stores)
			vector_push(&p->pack.accesses, other);
	}
}

static struct packed_line *line_row(struct packing *p, uint64_t address)
{
	uint32_t row = key_table_intern(&p->lined, address);

	if (row < p->pack.lines.count)
		return &p->pack.lines.at[row];
	struct source_line where = code_line_at(p->code, p->binary, address);

	return vector_push(&p->pack.lines,
			   { address, text_row(p, where.file), where.line, NO_ID, NO_ID });
}

static void add_frame(struct packing *p, uint64_t address)
{
	AUTO_VECTOR inlined_call_vector calls = { 0 };
	uint32_t innermost = NO_ID;

	code_inlined_at(p->code, p->binary, address, &calls);
	vector_each(call, &calls) {
		struct packed_call row = { innermost, text_row(p, call->name),
					   text_row(p, call->called_from.file),
					   call->called_from.line };

		innermost = key_table_intern(&p->calls, row);
		if (innermost == p->pack.calls.count)
			vector_push(&p->pack.calls, row);
	}
	line_row(p, address)->call = innermost;
}

/* Addresses compress badly, and the target has a column of its own. */
static const char *without_target(struct arena *strings,
				  const struct listed_instruction *instruction, const char *text)
{
	AUTO_FREE char *target = must_format("%#" PRIx64, instruction->target);
	const char *found = instruction->target ? strstr(text, target) : NULL;

	return found ? arena_format(strings, "%.*s" PACKED_TARGET "%s", (int)(found - text), text,
				    found + strlen(target))
		     : arena_strdup(strings, text);
}

static void add_function(struct packing *p, uint64_t start)
{
	AUTO(listing_free) struct listing listing = { .needs_intel_text = true };

	code_list_function(p->code, p->binary, start, &listing);
	/* A function that large is left out, for the sake of the rest. */
	if (MAX(listing.instructions.count, listing.candidates.count) > BATCH_MAX_ROWS / 2)
		return;
	vector_each(at, &listing.instructions) {
		uint32_t source = text_row(p, code_source_at(p->code, p->binary, at->address));

		vector_push(&p->pack.instructions,
			    { at->address, at->length, at->flags,
			      at->target ? (int32_t)(at->target - at->address) : INT32_MIN,
			      without_target(&p->pack.strings, at, at->text),
			      without_target(&p->pack.strings, at, at->intel_text ?: "") });
		line_row(p, at->address)->source = source;
		if (at->flags & LISTED_ACCESS)
			add_access(p, at->address);
	}
	vector_each(at, &listing.candidates) {
		vector_push(&p->pack.candidates,
			    { at->sampled, (int32_t)(at->address - at->sampled) });
		/* It may be in another part of the function. */
		add_access(p, at->address);
	}
}

static void add_global(struct packing *p, uint64_t address)
{
	struct static_variable variable = code_global_at(p->code, p->binary, address);

	if (variable.type && key_table_intern(&p->globals, variable.start) == p->pack.globals.count)
		vector_push(&p->pack.globals,
			    { variable.start, type_row(p, variable.type), variable.name });
}

static void add_ties(struct packing *p)
{
	const struct order_evidence *evidence = code_order_evidence(p->code, p->binary);

	if (!evidence->is_known || evidence->ties.count > BATCH_MAX_ROWS)
		return;
	p->pack.binaries.at->flags |=
		PACKED_HAS_TIES | (evidence->may_share ? PACKED_MAY_SHARE : 0);
	vector_each(tie, &evidence->ties)
		vector_push(&p->pack.ties, { tie->identity, tie->start, tie->end, tie->bond });
}

static void meet_need(struct packing *p, struct need need, const struct cell_key *cell)
{
	bool unread = need.kind == NEED_NAME_AT_OFFSET;
	struct found_function found;

	switch (need.kind) {
	case NEED_FUNCTION:
		add_function(p, need.address);
		break;
	case NEED_FRAME:
		add_frame(p, need.address);
		break;
	case NEED_ACCESS:
		add_access(p, need.address);
		break;
	case NEED_CALLED_ACCESS:
		add_called_access(p, need, cell);
		break;
	case NEED_GLOBAL:
		add_global(p, need.address);
		break;
	case NEED_TIES:
		add_ties(p);
		break;
	case NEED_SHARED_NAME:
		found.name = code_shared_name(p->code, p->binary, need.address);
		if (found.name)
			vector_push(&p->pack.functions, { need.address, false, need.address,
							  need.address, found.name, true });
		break;
	default:
		found = code_find_function(p->code, p->binary, need.address, unread);
		if (found.name)
			vector_push(&p->pack.functions, { need.address, unread, found.address,
							  found.start, found.name, false });
	}
}

static int compare_accesses(const void *left, const void *right)
{
	const struct packed_access *a = left, *b = right;

	return COMPARE(a->address, b->address) ?: COMPARE(a->operand, b->operand);
}

static struct error *write_pack(struct packing *p, struct writer *writer)
{
	AUTO_VECTOR byte_buffer payload = { 0 };

	vector_sort(&p->pack.accesses, compare_accesses);
	vector_sort(&p->pack.lines, compare_u64);
	code_pack_encode(&writer->codec, &p->pack, &payload);
	code_pack_free(&p->pack);
	key_table_free(&p->origins);
	key_table_free(&p->texts);
	key_table_free(&p->calls);
	key_table_free(&p->types);
	key_table_free(&p->lined);
	key_table_free(&p->accessed);
	key_table_free(&p->globals);
	return writer_add_chunk(writer, CHUNK_PACK, payload.at, payload.count);
}

static void need(struct packing *p, uint32_t binary, enum need_kind kind, uint64_t address)
{
	key_table_get(&p->needs, { .address = address, .binary = binary, .kind = kind });
}

static void need_caller(struct packing *p, uint32_t binary, const struct cell_key *cell)
{
	uint64_t address = cell_blamed_address(cell);
	enum access operand = code_operand_of_cell(&p->profile->catalog, cell);
	struct code_address call = code_call_of_cell(&p->profile->catalog, cell);
	struct recovered_access own = code_access_at(p->code, binary, address, operand),
				found = code_access_of_cell(p->code, cell, true);

	if (found.outcome == own.outcome && found.reading.spot.type == own.reading.spot.type &&
	    found.reading.via == own.reading.via)
		return;
	key_table_get(&p->needs,
		      { address, binary, NEED_CALLED_ACCESS, call.address, call.binary, operand })
		->cell = cell;
	need(p, call.binary, NEED_FRAME, call.address);
}

/* Returns the address as linked, and updates `start`, if the function is found only now. */
static uint64_t need_name(struct packing *p, uint32_t id, uint64_t address, uint64_t *start)
{
	struct catalog *catalog = &p->profile->catalog;

	if (catalog->binaries.at[catalog->functions.at[id].key.binary].kind == BINARY_ANONYMOUS)
		id = late_names_find(catalog, p->code, id, &address);
	const struct catalog_function *function = &catalog->functions.at[id];

	*start = function->key.start;
	if (*start)
		need(p, function->key.binary, NEED_SHARED_NAME, *start);
	if (!*function->key.name && *start)
		need(p, function->key.binary, NEED_NAME, *start);
	if (!function->key.unread)
		return address;
	struct found_function found =
		code_find_function(p->code, function->key.binary, address, true);

	need(p, function->key.binary, NEED_NAME_AT_OFFSET, address);
	if (found.start)
		need(p, function->key.binary, NEED_SHARED_NAME, found.start);
	*start = found.start;
	return found.address;
}

static void list_needs(struct packing *p)
{
	const struct catalog *catalog = &p->profile->catalog;
	uint64_t start;

	late_names_prepare(&p->profile->catalog, p->code, &(u32_vector){ 0 });
	vector_each(location, &catalog->locations) {
		uint64_t address =
			need_name(p, location->key.function, location->key.address, &start);

		need(p, catalog->functions.at[location->key.function].key.binary, NEED_FRAME,
		     address);
	}
	vector_each(cell, &p->profile->cells) {
		uint32_t binary = catalog->functions.at[cell->key.function].key.binary;
		uint64_t address = need_name(p, cell->key.function, cell->key.address, &start) +
				   cell_blamed_address(&cell->key) - cell->key.address;

		need(p, binary, NEED_FUNCTION, start);
		need(p, binary, NEED_FRAME, address);
		need(p, binary, NEED_TIES, 0);
		if (blame_names_instruction(cell->key.blame))
			need(p, binary, NEED_ACCESS, address);
		if (cell->key.caller_offset && cell->key.blame != BLAME_AMBIGUOUS)
			need_caller(p, binary, &cell->key);
		if (cell->key.data_binary == NO_ID)
			continue;
		need(p, cell->key.data_binary, NEED_GLOBAL, cell->key.data_address);
		need(p, cell->key.data_binary, NEED_TIES, 0);
	}
}

static int compare_needs(const void *left, const void *right, void *context)
{
	const struct catalog_binary *binaries = context;
	const struct need *a = left, *b = right;

	return strcmp(binaries[a->binary].key.name, binaries[b->binary].key.name) ?: strcmp(binaries[a->binary].key.build_id, binaries[b->binary].key.build_id)
		?: COMPARE(a->address, b->address) ?: COMPARE(a->kind, b->kind) ?: COMPARE(a->call, b->call) ?: COMPARE(a->operand, b->operand);
}

/* A pack would hide the excerpts, and the kernel's can get their types later. */
static bool is_worth_packing(const struct packing *p)
{
	enum binary_kind kind = p->profile->catalog.binaries.at[p->binary].kind;

	if ((binary_is_kernel(kind) || kind == BINARY_ANONYMOUS) && p->profile->excerpts.count)
		return code_has_lines(p->code, p->binary);
	return code_is_available(p->code, p->binary);
}

struct error *pack_write_code(struct profile *profile, struct code_index *code,
			      struct writer *writer)
{
	struct packing p = { .profile = profile, .code = code };
	struct error *error = NULL;

	writer->codec.columns.thorough = true;
	list_needs(&p);
	if (p.needs.count)
		qsort_r(p.needs.at, p.needs.count, sizeof(*p.needs.at), compare_needs,
			profile->catalog.binaries.at);
	for (size_t i = 0; i < p.needs.count && !error; i++) {
		p.binary = p.needs.at[i].key.binary;
		/* What is missing here may still be found where the pack is read. */
		if (!is_worth_packing(&p))
			continue;
		binary_row(&p, p.binary);
		meet_need(&p, p.needs.at[i].key, p.needs.at[i].cell);
		if (i + 1 == p.needs.count || p.needs.at[i + 1].key.binary != p.binary ||
		    p.pack.lines.count + p.pack.members.count + p.pack.texts.count +
				    p.pack.candidates.count >
			    ROWS_IN_A_PACK)
			error = write_pack(&p, writer);
	}
	key_table_free(&p.needs);
	return error;
}
