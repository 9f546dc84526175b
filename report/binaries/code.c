#include "report/binaries/code.h"

#include "report/binaries/accesses.h"
#include "report/binaries/callers.h"
#include "report/binaries/code_source.h"
#include "report/binaries/linker_names.h"

struct code_index {
	struct code_files files;
	VECTOR(struct code_source) sources; /* for each binary */
	size_t packs_read;
	KEY_TABLE(struct {
		struct {
			uint64_t start;
			uint64_t binary;
		} key;
		struct listing listing;
	}) candidates; /* of the functions that have ambiguous ticks */
};

/* Calls one of the operations of that binary's source. */
#define ASK(code, binary, operation, ...)                                                          \
	({                                                                                         \
		const struct code_source *source_ = source_of(code, binary);                       \
		source_->ops->operation(source_, ##__VA_ARGS__);                                   \
	})

struct code_index *code_index_create(struct profile *profile, struct binary_search search,
				     const struct source_paths *sources, struct code_index *lender)
{
	struct code_index *code = NEW(struct code_index);
	struct code_files *files = &code->files;

	files->profile = profile;
	files->sources.paths = sources;
	files->disassemblers[SYNTAX_INTEL].syntax = SYNTAX_INTEL;
	files->binaries = (struct binary_set){ .catalog = &profile->catalog,
					       .profile = profile,
					       .search = search,
					       .lender = lender ? &lender->files.binaries : NULL };
	files->accesses = access_cache_create(&files->binaries, &profile->catalog.strings);
	files->callers = caller_cache_create(&files->binaries, &profile->catalog.strings);
	return code;
}

void code_index_destroy(struct code_index *code)
{
	if (!code)
		return;
	vector_each(source, &code->sources) {
		order_evidence_destroy(source->evidence);
		vector_each(pack, &source->packs)
			pack_destroy(*pack);
		vector_free(&source->packs);
	}
	vector_free(&code->sources);
	vector_each(function, &code->candidates)
		listing_free(&function->listing);
	key_table_free(&code->candidates);
	source_cache_free(&code->files.sources);
	for (enum syntax syntax = 0; syntax < SYNTAX_COUNT; syntax++)
		disassembler_free(&code->files.disassemblers[syntax]);
	access_cache_destroy(code->files.accesses);
	caller_cache_destroy(code->files.callers);
	binary_set_free(&code->files.binaries);
	free(code);
}

/* The binary's packs if it has any, and else its files. Lasts until the next call. */
static struct code_source *source_of(struct code_index *code, uint32_t binary)
{
	const struct profile *profile = code->files.profile;

	for (uint32_t id = code->sources.count; id < profile->catalog.binaries.count; id++)
		vector_push(&code->sources, { &file_code_ops, id, .files = &code->files });
	while (code->packs_read < profile->packs.count) {
		uint32_t subject;
		struct opened_pack *pack = pack_open(&profile->packs.at[code->packs_read++],
						     &profile->catalog, &subject);

		if (pack) {
			code->sources.at[subject].ops = &packed_code_ops;
			vector_push(&code->sources.at[subject].packs, pack);
		}
	}
	return &code->sources.at[binary];
}

static bool is_packed(struct code_index *code, uint32_t binary)
{
	return source_of(code, binary)->packs.count;
}

const char *code_answering_release(struct code_index *code)
{
	for (uint32_t id = 0; id < code->files.profile->catalog.binaries.count; id++) {
		const struct code_source *source = source_of(code, id);

		vector_each(pack, &source->packs)
			if (strcmp(pack_packer(*pack), PREC_VERSION))
				return *pack_packer(*pack) ? pack_packer(*pack) : "0.1";
	}
	return PREC_VERSION;
}

static void read_ahead(struct code_index *code, const bool *wanted, enum debug_use use)
{
	AUTO_VECTOR u32_vector ids = { 0 };

	for (uint32_t id = 0; id < code->files.profile->catalog.binaries.count; id++)
		if (wanted[id] && !is_packed(code, id))
			vector_push(&ids, id);
	binary_set_read_ahead(&code->files.binaries, &ids, use);
}

static bool may_ask_caller(const struct catalog *catalog, const struct cell_key *cell)
{
	return cell->caller_offset && blame_names_instruction(cell->blame) &&
	       catalog->events.at[cell->event].role != ROLE_OTHER &&
	       !catalog->functions.at[cell->function].key.unread;
}

static void analyse_callers_ahead(struct code_index *code)
{
	const struct profile *profile = code->files.profile;

	caller_cache_defer(code->files.callers);
	vector_each(cell, &profile->cells)
		if (may_ask_caller(&profile->catalog, &cell->key))
			code_access_of_cell(code, &cell->key, false);
	caller_cache_catch_up(code->files.callers);
}

/*
 * Appends the instructions that an ambiguous tick may have waited for. In another event than loads
 * or stores there are none, since it may then have waited for something else.
 */
static void list_candidates(struct code_index *code, const struct cell_key *cell, u64_vector *found)
{
	const struct catalog *catalog = &code->files.profile->catalog;
	const struct catalog_function *function = &catalog->functions.at[cell->function];
	enum event_role role = catalog->events.at[cell->event].role;
	bool added;

	if (cell->blame != BLAME_AMBIGUOUS || (role != ROLE_LOADS && role != ROLE_STORES) ||
	    function->key.unread)
		return;
	struct listing *listing = &key_table_add(&code->candidates, &added,
						 { function->key.start, function->key.binary })
					   ->listing;

	listing->needs_only_candidates = true;
	if (added)
		code_list_function(code, function->key.binary, function->key.start, listing);
	for (size_t i =
		     vector_partition_point(it, &listing->candidates, it->sampled < cell->address);
	     i < listing->candidates.count && listing->candidates.at[i].sampled == cell->address;
	     i++)
		vector_push(found, listing->candidates.at[i].address);
}

static void expect_access(struct code_index *code, uint32_t binary, uint64_t address)
{
	struct code_place place = binary_set_locate(&code->files.binaries, binary, address);

	access_cache_expect(code->files.accesses, place.id, place.address);
}

static void expect_candidates(struct code_index *code)
{
	const struct profile *profile = code->files.profile;
	AUTO_VECTOR u64_vector candidates = { 0 };

	vector_each(cell, &profile->cells) {
		uint32_t binary = profile->catalog.functions.at[cell->key.function].key.binary;

		candidates.count = 0;
		if (cell->key.blame == BLAME_AMBIGUOUS && !is_packed(code, binary))
			list_candidates(code, &cell->key, &candidates);
		vector_each(address, &candidates)
			expect_access(code, binary, *address);
	}
}

void code_expect_only_sampled_types(struct code_index *code)
{
	const struct catalog *catalog = &code->files.profile->catalog;
	AUTO_FREE bool *wanted = must_calloc(catalog->binaries.count, sizeof(*wanted));

	vector_each(cell, &code->files.profile->cells) {
		uint32_t binary = catalog->functions.at[cell->key.function].key.binary;

		if (!blame_names_instruction(cell->key.blame) || is_packed(code, binary))
			continue;
		expect_access(code, binary, cell_blamed_address(&cell->key));
		wanted[binary] |= catalog->events.at[cell->key.event].role != ROLE_OTHER;
		if (may_ask_caller(catalog, &cell->key)) {
			struct code_address call = code_call_of_cell(catalog, &cell->key);

			access_cache_expect_call(code->files.accesses, call.binary, call.address);
		}
	}
	read_ahead(code, wanted, DEBUG_FOR_ALL);
	expect_candidates(code);
	access_cache_work_ahead(code->files.accesses, wanted, code->files.callers);
	analyse_callers_ahead(code);
}

void code_expect_any_types(struct code_index *code)
{
	access_cache_expect_any(code->files.accesses);
}

void code_expect_lines(struct code_index *code)
{
	const struct catalog *catalog = &code->files.profile->catalog;
	AUTO_FREE bool *wanted = must_calloc(catalog->binaries.count, sizeof(*wanted));

	vector_each(cell, &code->files.profile->cells)
		wanted[catalog->functions.at[cell->key.function].key.binary] = true;
	vector_each(location, &catalog->locations)
		wanted[catalog->functions.at[location->key.function].key.binary] = true;
	read_ahead(code, wanted, DEBUG_FOR_LINES);
}

void code_explain_refusals(const struct code_index *code, string_vector *notes)
{
	binary_set_explain_refusals(&code->files.binaries, notes);
}

void code_explain_stale_sources(const struct code_index *code, string_vector *notes)
{
	source_cache_explain(&code->files.sources, notes);
}

bool code_is_available(struct code_index *code, uint32_t binary)
{
	return is_packed(code, binary) || code_has_file(code, binary) ||
	       binary_set_debug_file(&code->files.binaries, binary);
}

bool code_has_file(struct code_index *code, uint32_t binary)
{
	return ASK(code, binary, has_file);
}

bool code_has_debug_info(struct code_index *code, uint32_t binary)
{
	return ASK(code, binary, has_debug_info);
}

bool code_has_lines(struct code_index *code, uint32_t binary)
{
	return code_has_debug_info(code, binary) || ASK(code, binary, has_own_lines);
}

uint32_t code_binary_of_type(const struct code_index *code, const struct type *type)
{
	return binary_set_id_of_type(&code->files.binaries, type);
}

void code_list_names(struct code_index *code, uint32_t binary, const struct name_query *query)
{
	struct binary_set *set = &code->files.binaries;
	bool is_kernel = binary_is_kernel(code->files.profile->catalog.binaries.at[binary].kind);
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
	return ASK(code, binary, find_function, address, unread);
}

const char *code_shared_name(struct code_index *code, uint32_t binary, uint64_t start)
{
	return ASK(code, binary, shared_name, start);
}

void code_list_function(struct code_index *code, uint32_t binary, uint64_t start,
			struct listing *listing)
{
	ASK(code, binary, list_function, start, listing);
}

struct recovered_access code_access_at(struct code_index *code, uint32_t binary, uint64_t address,
				       enum access access)
{
	return ASK(code, binary, access_at, address, access);
}

struct code_address code_call_of_cell(const struct catalog *catalog, const struct cell_key *cell)
{
	const struct catalog_function *caller = &catalog->functions.at[cell->caller];

	return (struct code_address){ caller->key.binary, caller->key.start + cell->caller_offset };
}

enum access code_operand_of_cell(const struct catalog *catalog, const struct cell_key *cell)
{
	enum event_role role = catalog->events.at[cell->event].role;

	if (role == ROLE_LOADS)
		return ACCESS_LOAD;
	return role == ROLE_STORES ? ACCESS_STORE : ACCESS_LOAD | ACCESS_STORE;
}

static struct recovered_access access_of_candidates(struct code_index *code,
						    const struct cell_key *cell, uint32_t binary,
						    enum access access)
{
	AUTO_VECTOR u64_vector candidates = { 0 };
	struct recovered_access shared = { .outcome = RECOVERY_AMBIGUOUS };

	list_candidates(code, cell, &candidates);
	vector_each(address, &candidates) {
		struct recovered_access own = code_access_at(code, binary, *address, access);

		shared = recovery_common_answer(address == candidates.at ? own : shared, own);
	}
	return shared;
}

struct recovered_access code_access_of_cell(struct code_index *code, const struct cell_key *cell,
					    bool wants_lead)
{
	const struct catalog *catalog = &code->files.profile->catalog;
	uint32_t binary = catalog->functions.at[cell->function].key.binary;
	uint64_t address = cell_blamed_address(cell);
	enum access access = code_operand_of_cell(catalog, cell);

	if (cell->blame == BLAME_AMBIGUOUS)
		return access_of_candidates(code, cell, binary, access);
	struct recovered_access own = code_access_at(code, binary, address, access);

	if (!cell->caller_offset)
		return own;
	struct call_query query = { code_call_of_cell(catalog, cell), access, wants_lead };

	return ASK(code, binary, ask_caller, address, &query, own);
}

void code_explain_access(struct code_index *code, uint32_t binary, uint64_t address,
			 string_vector *lines)
{
	ASK(code, binary, explain_access, address, lines);
}

struct static_variable code_global_at(struct code_index *code, uint32_t binary, uint64_t address)
{
	return ASK(code, binary, global_at, address);
}

const struct order_evidence *code_order_evidence(struct code_index *code, uint32_t binary)
{
	struct code_source *source = source_of(code, binary);

	if (!source->evidence) {
		source->evidence = NEW(struct order_evidence);
		source->ops->order_evidence(source, source->evidence);
	}
	return source->evidence;
}

struct source_line code_line_at(struct code_index *code, uint32_t binary, uint64_t address)
{
	return ASK(code, binary, line_at, address);
}

const char *code_source_at(struct code_index *code, uint32_t binary, uint64_t address)
{
	return code->files.sources.paths->are_withheld ? NULL
						       : ASK(code, binary, source_at, address);
}

void code_inlined_at(struct code_index *code, uint32_t binary, uint64_t address,
		     inlined_call_vector *calls)
{
	ASK(code, binary, inlined_at, address, calls);
}
