#include "report/views/advice/thread_uses.h"

struct member_entry {
	struct {
		uint64_t identity;
		uint64_t index;
	} key;
	const struct type *type;
	struct member_threads threads;
};

struct function_entry {
	uint32_t key; /* its id in the catalog */
	uint32_t thread;
};

struct thread_uses {
	struct workspace *workspace;
	bool is_collected;
	KEY_TABLE(struct member_entry) members;
};

struct thread_uses *thread_uses_create(struct workspace *workspace)
{
	struct thread_uses *uses = NEW(struct thread_uses);

	uses->workspace = workspace;
	return uses;
}

void thread_uses_destroy(struct thread_uses *uses)
{
	if (uses)
		key_table_free(&uses->members);
	free(uses);
}

static uint32_t joined(uint32_t known, uint32_t thread)
{
	return known == NO_THREAD || known == thread ? thread : SEVERAL_THREADS;
}

/* An access to a struct is one to the structs inside it too. */
static void note_use(struct thread_uses *uses, struct spot spot, struct access_shape shape,
		     uint32_t thread, bool stores)
{
	AUTO_VECTOR member_hit_vector hits = { 0 };
	bool added;

	layout_members_hit(spot, shape, &hits);
	vector_each(hit, &hits) {
		struct member_entry *entry =
			key_table_add(&uses->members, &added,
				      { spot.type->identity, hit->member - spot.type->members });
		struct member_threads *known = &entry->threads;

		entry->type = spot.type;
		if (added)
			*known = (struct member_threads){ NO_THREAD, NO_THREAD };
		known->user = joined(known->user, thread);
		known->writer = stores ? joined(known->writer, thread) : known->writer;
		note_use(uses, hit->spot, shape, thread, stores);
	}
}

static void note_access(struct thread_uses *uses, struct typed_access access, uint32_t thread,
			bool stores)
{
	if (!access.spot.type)
		return;
	note_use(uses, access.spot, access.shape, thread, stores);
	access.spot.offset += access.alternative;
	if (access.alternative)
		note_use(uses, access.spot, access.shape, thread, stores);
}

static void note_function(struct thread_uses *uses, uint32_t id, uint32_t thread)
{
	struct workspace *workspace = uses->workspace;
	const struct catalog_function *function = &workspace->profile.catalog.functions.at[id];
	uint32_t binary = function->key.binary;
	AUTO(listing_free) struct listing listing = { 0 };

	if (function->key.unread || !code_has_debug_info(workspace->code, binary))
		return;
	code_list_function(workspace->code, binary, function->key.start, &listing);
	vector_each(at, &listing.instructions)
		if (at->flags & LISTED_ACCESS)
			note_access(
				uses,
				typing_of_instruction(workspace->typing, binary, at->address,
						      ACCESS_STORE),
				thread,
				code_access_at(workspace->code, binary, at->address, ACCESS_STORE)
					.stores);
}

static void collect(struct thread_uses *uses)
{
	struct workspace *workspace = uses->workspace;
	const struct catalog *catalog = &workspace->profile.catalog;
	KEY_TABLE(struct function_entry) functions = { 0 };
	bool added;

	code_expect_any_types(workspace->code);
	vector_each(cell, &workspace->profile.cells) {
		uint32_t thread = catalog->tasks.at[cell->key.task].key.thread;
		struct function_entry *function =
			key_table_add(&functions, &added, cell->key.function);
		struct typed_access access = typing_of_cell(workspace->typing, &cell->key);

		function->thread = added ? thread : joined(function->thread, thread);
		/* The address of a global can give a type that the code doesn't. */
		if (access.spot.type)
			note_access(
				uses, access, thread,
				code_access_at(workspace->code,
					       catalog->functions.at[cell->key.function].key.binary,
					       cell_blamed_address(&cell->key), ACCESS_STORE)
					.stores);
	}
	vector_each(function, &functions)
		note_function(uses, function->key, function->thread);
	key_table_free(&functions);
	uses->is_collected = true;
}

static bool holds(struct type *outer, const struct type *type)
{
	outer = type_element(outer);
	for (size_t i = 0; outer->size >= type->size && i < outer->member_count; i++)
		if (holds(outer->members[i].type, type))
			return true;
	return type_same(outer, type);
}

/* Programs that share memory each have their own copy of the type. */
static bool can_reach(struct workspace *workspace, const struct cell_key *cell,
		      const struct type *type)
{
	if (workspace->profile.catalog.functions.at[cell->function].key.binary ==
	    code_binary_of_type(workspace->code, type))
		return true;
	struct type *accessed = typing_of_cell(workspace->typing, cell).spot.type;

	return accessed && holds(accessed, type);
}

static bool has_several_threads(struct workspace *workspace, const struct type *type)
{
	const struct catalog *catalog = &workspace->profile.catalog;
	AUTO_FREE bool *reaches = must_calloc(catalog->processes.count, sizeof(*reaches));
	AUTO_FREE size_t *counts =
		must_calloc(workspace->profile.recordings.count, sizeof(*counts));

	vector_each(cell, &workspace->profile.cells) {
		uint32_t process = catalog_thread_of(catalog, cell->key.task)->key.process;

		reaches[process] = reaches[process] || can_reach(workspace, &cell->key, type);
	}
	vector_each(thread, &catalog->threads)
		if (reaches[thread->key.process] &&
		    counts[catalog->processes.at[thread->key.process].key.recording]++)
			return true;
	return false;
}

bool thread_uses_of(struct thread_uses *uses, const struct type *type,
		    struct member_threads *members)
{
	if (!has_several_threads(uses->workspace, type))
		return false;
	if (!uses->is_collected)
		collect(uses);
	for (size_t i = 0; i < type->member_count; i++) {
		const struct member_entry *known =
			key_table_find(&uses->members, { type->identity, i });

		members[i] =
			known ? known->threads : (struct member_threads){ NO_THREAD, NO_THREAD };
	}
	return true;
}

bool thread_uses_surround(const struct thread_uses *uses, const struct type *type)
{
	vector_each(used, &uses->members)
		for (size_t i = 0; used->type->kind == TYPE_STRUCT && i < used->type->member_count;
		     i++)
			if (i != used->key.index && holds(used->type->members[i].type, type))
				return true;
	return false;
}
