#include "report/binaries/code.h"

#include "report/binaries/accesses.h"
#include "report/binaries/linker_names.h"
#include "report/binaries/listing.h"
#include "report/binaries/packed_code.h"
#include "report/binaries/source_text.h"

struct code_index {
	struct profile *profile;
	struct binary_set binaries;
	struct access_cache *accesses;
	struct disassembler *disassembler;
	struct source_cache sources;
	struct packed_code *packed;
	VECTOR(struct order_evidence *) evidence; /* for each binary, or NULL */
};

struct code_index *code_index_create(struct profile *profile, struct binary_search search)
{
	struct code_index *code = NEW(struct code_index);

	code->profile = profile;
	code->binaries = (struct binary_set){ .catalog = &profile->catalog,
					      .profile = profile,
					      .search = search };
	code->accesses = access_cache_create(&code->binaries, &profile->catalog.strings);
	return code;
}

void code_index_destroy(struct code_index *code)
{
	if (!code)
		return;
	vector_each(evidence, &code->evidence)
		order_evidence_destroy(*evidence);
	vector_free(&code->evidence);
	packed_code_destroy(code->packed);
	source_cache_free(&code->sources);
	disassembler_destroy(code->disassembler);
	access_cache_destroy(code->accesses);
	binary_set_free(&code->binaries);
	free(code);
}

static bool is_packed(struct code_index *code, uint32_t binary)
{
	if (!code->packed && code->profile->packs.count)
		code->packed = packed_code_create(code->profile);
	return code->packed && packed_code_covers(code->packed, binary);
}

static void read_ahead(struct code_index *code, const bool *wanted, bool with_types)
{
	AUTO_VECTOR u32_vector ids = { 0 };

	for (uint32_t id = 0; id < code->profile->catalog.binaries.count; id++)
		if (wanted[id] && !is_packed(code, id))
			vector_push(&ids, id);
	binary_set_read_ahead(&code->binaries, &ids, with_types);
}

void code_expect_only_sampled_types(struct code_index *code)
{
	const struct catalog *catalog = &code->profile->catalog;
	AUTO_FREE bool *wanted = must_calloc(catalog->binaries.count, sizeof(*wanted));

	vector_each(cell, &code->profile->cells) {
		uint32_t binary = catalog->functions.at[cell->key.function].key.binary;

		if (!blame_names_instruction(cell->key.blame) || is_packed(code, binary))
			continue;
		struct code_place place =
			binary_set_locate(&code->binaries, binary, cell_blamed_address(&cell->key));

		access_cache_expect(code->accesses, place.id, place.address);
		wanted[binary] |= catalog->events.at[cell->key.event].role != ROLE_OTHER;
	}
	read_ahead(code, wanted, true);
	access_cache_work_ahead(code->accesses, wanted);
}

void code_expect_any_types(struct code_index *code)
{
	access_cache_expect_any(code->accesses);
}

void code_expect_lines(struct code_index *code)
{
	const struct catalog *catalog = &code->profile->catalog;
	AUTO_FREE bool *wanted = must_calloc(catalog->binaries.count, sizeof(*wanted));

	vector_each(cell, &code->profile->cells)
		wanted[catalog->functions.at[cell->key.function].key.binary] = true;
	vector_each(location, &catalog->locations)
		wanted[catalog->functions.at[location->key.function].key.binary] = true;
	read_ahead(code, wanted, false);
}

void code_explain_refusals(const struct code_index *code, string_vector *notes)
{
	binary_set_explain_refusals(&code->binaries, notes);
	source_cache_explain(&code->sources, notes);
}

bool code_is_available(struct code_index *code, uint32_t binary)
{
	return is_packed(code, binary) || code_has_file(code, binary) ||
	       binary_set_debug_file(&code->binaries, binary);
}

bool code_has_file(struct code_index *code, uint32_t binary)
{
	if (is_packed(code, binary))
		return packed_code_flags(code->packed, binary) & PACKED_HAS_FILE;
	return binary_set_get(&code->binaries, binary_set_locate(&code->binaries, binary, 0).id)
		->file;
}

bool code_has_debug_info(struct code_index *code, uint32_t binary)
{
	if (is_packed(code, binary))
		return packed_code_flags(code->packed, binary) & PACKED_HAS_DEBUG_INFO;
	return binary_set_debug_info(&code->binaries,
				     binary_set_locate(&code->binaries, binary, 0).id);
}

void code_list_names(struct code_index *code, uint32_t binary, const struct name_query *query)
{
	struct binary_set *set = &code->binaries;
	bool is_kernel = binary_is_kernel(code->profile->catalog.binaries.at[binary].kind);
	/* A kernel's symbols are enough for its functions, and have the batches' addresses. */
	bool asks_debug_info =
		query->kind == NAMED_FUNCTION ? !is_kernel : query->kind != NAMED_LIBRARY;
	struct debug_info *info =
		asks_debug_info ? binary_set_debug_info(set, binary_set_locate(set, binary, 0).id)
				: NULL;

	if (info)
		debug_info_list_names(info, query);
	linker_names_list(binary_set_get(set, binary), query);
}

struct found_function code_find_function(struct code_index *code, uint32_t binary, uint64_t address,
					 bool unread)
{
	if (is_packed(code, binary))
		return packed_code_function(code->packed, binary, address, unread);
	struct binary *opened = binary_set_get(&code->binaries, binary);

	/* Without a debug file, the binary has no more names than it had for the recorder. */
	if (unread ? !opened->file || !elf_file_code_address(opened->file, address, 1, &address)
		   : !binary_set_debug_file(&code->binaries, binary))
		return (struct found_function){ 0 };
	if (unread)
		binary_set_debug_file(&code->binaries, binary);
	const struct symbol *symbol = binary_function_at(opened, address);

	return symbol ? (struct found_function){ symbol->name, symbol->start, address }
		      : (struct found_function){ 0 };
}

void code_list_function(struct code_index *code, uint32_t binary, uint64_t start,
			struct listing *listing)
{
	if (is_packed(code, binary)) {
		packed_code_list(code->packed, binary, start, listing);
		return;
	}
	code->disassembler = code->disassembler ?: disassembler_create();
	binary_set_debug_file(&code->binaries, binary);
	struct code_place place = binary_set_locate(&code->binaries, binary, start);

	listing_read(listing, code->disassembler, binary_set_get(&code->binaries, place.id),
		     place.address);
}

struct recovered_access code_access_at(struct code_index *code, uint32_t binary, uint64_t address,
				       enum access access)
{
	if (is_packed(code, binary))
		return packed_code_access(code->packed, binary, address, access);
	struct code_place place = binary_set_locate(&code->binaries, binary, address);

	return access_cache_find(code->accesses, place.id, place.address, access);
}

void code_explain_access(struct code_index *code, uint32_t binary, uint64_t address,
			 string_vector *lines)
{
	if (is_packed(code, binary)) {
		vector_push(lines,
			    must_format("a pack keeps the answer, but not how it was found"));
		return;
	}
	struct code_place place = binary_set_locate(&code->binaries, binary, address);

	access_cache_explain(code->accesses, place.id, place.address, lines);
}

struct static_variable code_global_at(struct code_index *code, uint32_t binary, uint64_t address)
{
	if (is_packed(code, binary))
		return packed_code_global(code->packed, binary, address);
	struct code_place place = binary_set_locate(&code->binaries, binary, address);
	struct debug_info *info = binary_set_debug_info(&code->binaries, place.id);
	struct static_variable variable =
		info ? debug_info_global_at(info, place.address) : (struct static_variable){ 0 };

	variable.start -= variable.type ? place.origin : 0;
	return variable;
}

const struct order_evidence *code_order_evidence(struct code_index *code, uint32_t binary)
{
	struct catalog *catalog = &code->profile->catalog;

	while (code->evidence.count <= binary)
		vector_push(&code->evidence, NULL);
	if (code->evidence.at[binary])
		return code->evidence.at[binary];
	struct order_evidence *evidence = code->evidence.at[binary] = NEW(struct order_evidence);

	if (is_packed(code, binary))
		packed_code_order_evidence(code->packed, binary, evidence);
	else if (!path_is_of_system(catalog->binaries.at[binary].paths.at[0]))
		order_evidence_gather(evidence, &code->binaries, &catalog->strings, binary);
	return evidence;
}

/* Lines come from files, never from a copy of the kernel's code. */
static uint64_t address_in_file(struct code_index *code, uint32_t binary, uint64_t address)
{
	return address + binary_set_get(&code->binaries, binary)->origin;
}

struct source_line code_line_at(struct code_index *code, uint32_t binary, uint64_t address)
{
	if (is_packed(code, binary))
		return packed_code_line(code->packed, binary, address);
	struct debug_info *info = binary_set_debug_info(&code->binaries, binary);

	return info ? debug_info_line_at(info, address_in_file(code, binary, address))
		    : (struct source_line){ 0 };
}

const char *code_source_at(struct code_index *code, uint32_t binary, uint64_t address)
{
	if (is_packed(code, binary))
		return packed_code_source(code->packed, binary, address);
	const struct binary *opened = binary_set_get(&code->binaries, binary);
	struct debug_info *info =
		opened->file ? binary_set_debug_info(&code->binaries, binary) : NULL;

	vector_each(recording, &code->profile->recordings)
		if (!code->sources.files.count)
			code->sources.recorded =
				MAX(code->sources.recorded, recording_start(recording));
	return info ? source_text(&code->sources, opened, info,
				  address_in_file(code, binary, address))
		    : NULL;
}

void code_inlined_at(struct code_index *code, uint32_t binary, uint64_t address,
		     inlined_call_vector *calls)
{
	if (is_packed(code, binary))
		packed_code_inlined(code->packed, binary, address, calls);
	else if (binary_set_debug_info(&code->binaries, binary))
		debug_info_inlined_at(binary_set_debug_info(&code->binaries, binary),
				      address_in_file(code, binary, address), calls);
}
