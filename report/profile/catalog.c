#include "report/profile/catalog.h"

#include <inttypes.h>

#include "common/base/text.h"
#include "report/profile/demangle.h"

void catalog_free(struct catalog *catalog)
{
	vector_each(binary, &catalog->binaries)
		vector_free(&binary->paths);
	vector_free(&catalog->events);
	key_table_free(&catalog->hosts);
	key_table_free(&catalog->binaries);
	key_table_free(&catalog->functions);
	vector_free(&catalog->late_names);
	key_table_free(&catalog->processes);
	key_table_free(&catalog->threads);
	key_table_free(&catalog->tasks);
	key_table_free(&catalog->locations);
	prefix_tree_free(&catalog->frames);
	string_table_free(&catalog->strings);
}

void batch_ids_free(struct batch_ids *ids)
{
	vector_free(&ids->events);
	vector_free(&ids->binaries);
	vector_free(&ids->functions);
	vector_free(&ids->tasks);
	vector_free(&ids->locations);
	vector_free(&ids->frames);
}

const char *catalog_printable(struct catalog *catalog, const char *text)
{
	AUTO_FREE char *printable = text_printable(text);

	return string_table_intern(&catalog->strings, printable);
}

static size_t find_event(const struct catalog *catalog, const char *name)
{
	size_t id = 0;

	while (id < catalog->events.count && catalog->events.at[id].name != name)
		id++;
	return id;
}

/* The timer's nanoseconds can't be added to the accesses that hardware counted. */
static const char *column_name(struct catalog *catalog, const struct event *event)
{
	const char *name = catalog_printable(catalog, event->name);
	size_t id = find_event(catalog, name);

	if (id == catalog->events.count || catalog->events.at[id].source == event->source)
		return name;
	AUTO_FREE char *other = must_format("%s#%s", event->name, event_source_name(event->source));

	return catalog_printable(catalog, other);
}

static void merge_event(struct event *known, const struct event *more)
{
	known->flags &= more->flags | ~(EVENT_NO_USER | EVENT_NO_KERNEL);
	known->flags |= more->flags & EVENT_HAS_STACKS;
	if (known->frequency != more->frequency || known->period != more->period)
		known->frequency = known->period = 0;
}

bool catalog_import_events(struct catalog *catalog, const struct batch *batch,
			   struct batch_ids *ids)
{
	ids->events.count = 0;
	vector_each(event, &batch->events) {
		const char *name = column_name(catalog, event);
		size_t id = find_event(catalog, name);

		if (id == MAX_EVENTS)
			return false;
		if (id == catalog->events.count)
			vector_push(&catalog->events, *event)->name = name;
		merge_event(&catalog->events.at[id], event);
		vector_push(&ids->events, id);
	}
	return true;
}

static void add_path(struct catalog_binary *binary, const char *path)
{
	size_t at = vector_partition_point(known, &binary->paths, strcmp(*known, path) < 0);

	if (at == binary->paths.count || binary->paths.at[at] != path)
		vector_insert(&binary->paths, at, path);
}

bool catalog_id_is_of_build(const struct catalog *catalog, uint32_t binary)
{
	return catalog->binaries.at[binary].kind != BINARY_ANONYMOUS;
}

static uint32_t owning_recording(const char *name, uint32_t recording)
{
	return name && text_starts_with(name, JIT_PREFIX) ? recording : 0;
}

uint32_t catalog_find_binary(const struct catalog *catalog, const char *name, const char *build_id,
			     uint32_t recording)
{
	const struct catalog_binary *binaries = catalog->binaries.at;
	const struct catalog_binary *same = key_table_find(
		&catalog->binaries, { name, build_id, owning_recording(name, recording) });
	uint32_t found = NO_ID;

	if (same)
		return same - binaries;
	for (uint32_t id = 0; binaries && build_id && *build_id && id < catalog->earlier_binaries;
	     id++)
		if (binaries[id].key.build_id == build_id && catalog_id_is_of_build(catalog, id) &&
		    (found == NO_ID || strcmp(binaries[id].key.name, binaries[found].key.name) < 0))
			found = id;
	return found;
}

void catalog_import_code(struct catalog *catalog, const struct batch *batch, uint32_t recording,
			 struct batch_ids *ids)
{
	struct string_table *strings = &catalog->strings;

	ids->binaries.count = ids->functions.count = 0;
	vector_each(row, &batch->binaries) {
		const char *name = string_table_intern(
			strings, *row->build_id ? text_base_name(row->path) : row->path);
		const char *build_id = string_table_intern(strings, row->build_id);
		uint32_t id = catalog_find_binary(catalog, name, build_id, recording);

		if (id == NO_ID)
			id = key_table_intern(
				&catalog->binaries,
				{ name, build_id, owning_recording(name, recording) });
		catalog->binaries.at[id].kind = row->kind;
		add_path(&catalog->binaries.at[id], string_table_intern(strings, row->path));
		vector_push(&ids->binaries, id);
	}
	vector_each(row, &batch->functions) {
		uint32_t id =
			key_table_intern(&catalog->functions,
					 {
						 .name = string_table_intern(strings, row->name),
						 .start = row->start,
						 .binary = ids->binaries.at[row->binary],
						 .unread = batch->binaries.at[row->binary].unread,
					 });

		vector_push(&ids->functions, id);
		catalog->functions.at[id].is_withdrawn |= row->is_withdrawn;
		if (row->late_size)
			vector_push(&catalog->late_names, { row->start, row->start + row->late_size,
							    ids->binaries.at[row->binary], id });
	}
}

void catalog_import_stacks(struct catalog *catalog, const struct batch *batch,
			   struct batch_ids *ids)
{
	AUTO_VECTOR u32_vector unseen = { 0 };

	ids->locations.count = 0;
	vector_each(row, &batch->locations) {
		uint64_t address = batch->functions.at[row->function].start + row->offset;
		uint32_t id = key_table_intern(&catalog->locations,
					       { address, ids->functions.at[row->function] });

		vector_push(&ids->locations, id);
	}
	vector_resize(&ids->frames, batch->frames.count);
	memset(ids->frames.at, 0xff, batch->frames.count * sizeof(*ids->frames.at));
	vector_each(site, &batch->sites) {
		uint32_t row = site->stack;

		for (; row != NO_ID && ids->frames.at[row] == NO_ID;
		     row = batch->frames.at[row].parent)
			vector_push(&unseen, row);
		for (uint32_t id = row == NO_ID ? NO_ID : ids->frames.at[row]; unseen.count;) {
			row = unseen.at[--unseen.count];
			ids->frames.at[row] = id = prefix_tree_extend(
				&catalog->frames, id,
				ids->locations.at[batch->frames.at[row].location]);
		}
	}
}

static void offer_name(struct latest_name *name, const char *text, uint64_t moment)
{
	if (moment >= name->moment)
		*name = (struct latest_name){ text, moment };
}

/* A later program comes first, since the batches of a recorder's threads overlap in time. */
static uint64_t place_in_file(const struct batch_task *task, uint32_t sequence, uint32_t row)
{
	return ((uint64_t)MIN(task->execs, BIT(12) - 1) << 32 | sequence) * BATCH_MAX_ROWS + row;
}

void catalog_import_tasks(struct catalog *catalog, const struct batch *batch, uint32_t recording,
			  uint32_t sequence, struct batch_ids *ids)
{
	const u64_vector *times = &batch->columns[COLUMN_TIME];
	AUTO_FREE uint64_t *last_times =
		sequence == SEQUENCE_BY_TIME && times->count
			? must_calloc(batch->tasks.count, sizeof(*last_times))
			: NULL;

	for (size_t i = 0; last_times && i < times->count; i++)
		last_times[batch->sites.at[batch->columns[COLUMN_SITE].at[i]].task] = times->at[i];
	ids->tasks.count = 0;
	vector_each(row, &batch->tasks) {
		uint64_t moment = last_times ? last_times[ids->tasks.count]
					     : place_in_file(row, sequence, ids->tasks.count);
		const char *comm = catalog_printable(catalog, row->comm);
		uint32_t process = key_table_intern(&catalog->processes,
						    { recording, row->pid, row->generation });
		uint32_t thread = key_table_intern(&catalog->threads, { process, row->tid });
		uint32_t task = key_table_intern(&catalog->tasks, { comm, thread, row->execs });

		offer_name(&catalog->processes.at[process].name,
			   catalog_printable(catalog, row->process_name), moment);
		offer_name(&catalog->threads.at[thread].name, comm, moment);
		vector_push(&ids->tasks, task);
	}
}

void catalog_import_comms(struct catalog *catalog, const struct batch *batch, struct batch_ids *ids)
{
	uint32_t process = key_table_intern(&catalog->processes, { 0, 0, 0 });
	uint32_t thread = key_table_intern(&catalog->threads, { process, 0 });

	ids->tasks.count = 0;
	vector_each(row, &batch->tasks) {
		uint32_t task = key_table_intern(
			&catalog->tasks, { catalog_printable(catalog, row->comm), thread, 0 });

		vector_push(&ids->tasks, task);
	}
}

uint32_t catalog_import_host(struct catalog *catalog, const struct batch *batch)
{
	return key_table_intern(&catalog->hosts,
				catalog_printable(catalog, property_find(&batch->properties, "host")
								   ?: "[unknown]"));
}

const char *catalog_binary_name(struct catalog *catalog, uint32_t binary)
{
	return catalog_printable(catalog, text_base_name(catalog->binaries.at[binary].key.name));
}

uint32_t catalog_inlined_function(struct catalog *catalog, uint32_t binary, const char *name)
{
	return key_table_intern(&catalog->functions,
				{ .name = string_table_intern(&catalog->strings, name),
				  .binary = binary,
				  .inlined = true });
}

const char *function_mark_text(enum function_mark mark)
{
	return (const char *[]){ "", " (inlined)", " (shared)" }[mark];
}

enum function_mark catalog_function_mark(const struct catalog *catalog, uint32_t function)
{
	if (function != CUT_FUNCTION && catalog->functions.at[function].is_shared)
		return MARK_SHARED;
	return catalog_is_inlined(catalog, function) ? MARK_INLINED : MARK_NONE;
}

bool catalog_is_inlined(const struct catalog *catalog, uint32_t function)
{
	return function != CUT_FUNCTION && catalog->functions.at[function].key.inlined;
}

bool catalog_function_is_named(const struct catalog *catalog, uint32_t function)
{
	return *catalog->functions.at[function].key.name ||
	       catalog->functions.at[function].was_named_late;
}

int catalog_compare_functions(struct catalog *catalog, uint32_t a, uint32_t b)
{
	int order = strcmp(catalog_function_name(catalog, a), catalog_function_name(catalog, b));

	if (order || a == CUT_FUNCTION || b == CUT_FUNCTION)
		return order;
	const struct catalog_function *first = &catalog->functions.at[a],
				      *second = &catalog->functions.at[b];
	const struct catalog_binary *one = &catalog->binaries.at[first->key.binary],
				    *other = &catalog->binaries.at[second->key.binary];

	return strcmp(one->key.name, other->key.name) ?: strcmp(one->key.build_id, other->key.build_id) ?: COMPARE(first->key.start, second->key.start) ?: strcmp(first->key.name, second->key.name);
}

const char *catalog_function_name(struct catalog *catalog, uint32_t id)
{
	if (id == CUT_FUNCTION)
		return "[cut]";
	struct catalog_function *function = &catalog->functions.at[id];
	AUTO_FREE char *name = NULL;

	if (function->shown)
		return function->shown;
	if (*function->key.name)
		name = demangle(function->key.name);
	else if (function->key.start)
		name = must_format("%s+%#" PRIx64,
				   catalog_binary_name(catalog, function->key.binary),
				   function->key.start);
	return function->shown = catalog_printable(catalog, name ?: "[unknown]");
}
