#include "report/views/contention/touches.h"

#include "common/arch/instruction.h"
#include "report/profile/data_source.h"

static enum memory_kind memory_of(const struct catalog *catalog, const struct cell_key *cell)
{
	if (cell_data_is_shared(cell))
		return MEMORY_SHARED;
	bool is_kernels = cell->data_binary == NO_ID
				  ? is_kernel_address(cell_data_address(cell))
				  : binary_is_kernel(catalog->binaries.at[cell->data_binary].kind);

	return is_kernels ? MEMORY_KERNEL : MEMORY_PRIVATE;
}

static uint64_t program_of(const struct catalog *catalog, uint32_t task)
{
	return (uint64_t)catalog_thread_of(catalog, task)->key.process << 32 |
	       catalog->tasks.at[task].key.execs;
}

static bool has_one_thread(struct touches *touches, uint64_t program)
{
	const struct catalog *catalog = &touches->workspace->profile.catalog;
	size_t tasks = touches->programs.count ? 0 : catalog->tasks.count;
	bool added;

	for (uint32_t task = 0; task < tasks; task++) {
		uint32_t tid = catalog_thread_of(catalog, task)->key.tid;
		struct program_threads *known =
			key_table_add(&touches->programs, &added, program_of(catalog, task));

		known->tid = added || known->tid == tid ? tid : NO_ID;
	}
	const struct program_threads *threads = key_table_find(&touches->programs, program);

	return threads && threads->tid != NO_ID;
}

static uint32_t space_of(struct touches *touches, const struct cell_key *cell,
			 enum memory_kind memory)
{
	const struct catalog *catalog = &touches->workspace->profile.catalog;
	uint64_t owner = memory == MEMORY_PRIVATE
				 ? program_of(catalog, cell->task)
				 : catalog_process_of(catalog, cell->task)->key.recording;
	struct space *space = key_table_get(&touches->spaces, { owner, memory, cell->data_binary });

	space->has_one_thread = memory == MEMORY_PRIVATE && has_one_thread(touches, owner);
	return space - touches->spaces.at;
}

static struct touch_site *site_of(struct touches *touches, struct replayed_sample sample)
{
	const struct catalog *catalog = &touches->workspace->profile.catalog;
	const struct cell_key *cell = &sample.cell->key;

	while (touches->sites.count <= sample.site)
		vector_push(&touches->sites, { 0 });
	struct touch_site *site = &touches->sites.at[sample.site];

	if (!site->is_known)
		*site = (struct touch_site){
			.key = *cell,
			.period = sample.cell->cost.period,
			.tid = catalog_thread_of(catalog, cell->task)->key.tid,
			.spaces = { NO_ID, NO_ID, NO_ID },
			.is_known = true,
			.is_access = event_is_about_memory(&catalog->events.at[cell->event]),
			.is_store = catalog->events.at[cell->event].role == ROLE_STORES,
		};
	return site;
}

enum touch_verdict touches_read(struct touches *touches, struct replayed_sample sample)
{
	const struct cell_key *cell = &sample.cell->key;

	if (!cell->data_address)
		return TOUCH_NONE;
	struct touch_site *site = site_of(touches, sample);

	if (!site->is_access)
		return TOUCH_NONE;
	enum memory_kind memory = memory_of(&touches->workspace->profile.catalog, cell);

	if (site->spaces[memory] == NO_ID)
		site->spaces[memory] = space_of(touches, cell, memory);
	bool is_store = site->is_store || data_source_is_store(cell->data_source),
	     stores = is_store || data_source_is_locked(cell->data_source);
	struct touch *last = &touches->last;

	if (last->time == cell->time && last->address == cell->data_address && last->loads &&
	    stores && last->space == site->spaces[memory] &&
	    touches->sites.at[last->site].tid == site->tid) {
		last->stores = true;
		return TOUCH_STORES_TOO;
	}
	*last = (struct touch){ .time = cell->time,
				.address = cell->data_address,
				.site = sample.site,
				.space = site->spaces[memory],
				.cpu = cell->cpu,
				.loads = !is_store,
				.stores = stores,
				.is_hitm = data_source_is_hitm(cell->data_source) };
	return TOUCH_NEW;
}

void touches_rewind(struct touches *touches)
{
	touches->sites.count = 0;
	touches->last = (struct touch){ 0 };
}

void touches_free(struct touches *touches)
{
	vector_free(&touches->sites);
	key_table_free(&touches->spaces);
	key_table_free(&touches->programs);
}

/* Zeros if the instruction or its code is not known. */
static struct touch_access access_of(struct touches *touches, const struct touch *touch)
{
	struct workspace *workspace = touches->workspace;
	struct touch_site *site = &touches->sites.at[touch->site];
	struct touch_access *access = &site->accesses[touch->loads];
	const struct catalog_function *function =
		&workspace->profile.catalog.functions.at[site->key.function];

	if (access->is_known || !blame_names_instruction(site->key.blame) || function->key.unread)
		return *access;
	struct recovered_access found = code_access_at(workspace->code, function->key.binary,
						       cell_blamed_address(&site->key),
						       touch->loads ? ACCESS_LOAD : ACCESS_STORE);

	return *access = (struct touch_access){ true, found.stores, found.shape.size };
}

static bool timer_has_stores(const event_vector *events)
{
	vector_each(event, events)
		if (event->role == ROLE_STORES && event->source == SOURCE_TIMER)
			return true;
	return false;
}

/* PEBS and IBS report `incq (%rdi)` as a load, and so does a timer that is asked for loads alone.
 */
bool touch_stores(struct touches *touches, const struct touch *touch)
{
	const event_vector *events = &touches->workspace->profile.catalog.events;

	if (touch->stores)
		return true;
	return (!timer_has_stores(events) ||
		event_has_levels(&events->at[touches->sites.at[touch->site].key.event])) &&
	       access_of(touches, touch).stores;
}

uint64_t touch_bytes(struct touches *touches, const struct touch *touch)
{
	uint32_t size = access_of(touches, touch).size;

	return (size >= CACHE_LINE ? UINT64_MAX : BIT(MAX(size, 1)) - 1)
	       << touch->address % CACHE_LINE;
}
