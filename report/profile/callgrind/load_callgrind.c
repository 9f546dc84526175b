#include "report/profile/callgrind/load_callgrind.h"

#include "common/base/parallel.h"
#include "common/base/text.h"
#include "format/callgrind/names.h"
#include "format/prec/batch_order.h"
#include "report/profile/callgrind/binary_match.h"

enum {
	MOST_UNMATCHED_TOLD = 64
};

struct object {
	struct counted_object counted;
	struct binary_match match;
	/* The function of the last place that was added. */
	const struct symbol *symbol;
	const char *name;
};

struct conversion {
	struct callgrind_file file;
	struct match_request match_request;
	VECTOR(const struct callgrind_place *) places; /* by object, and then by address */
	VECTOR(struct object) objects;
	event_vector events;
	const char *comm;

	struct load_observer observer;
	struct intake intake;
	struct intake_worker worker;
	struct chunk chunk;
	struct batch batch;
	KEY_SET(uint32_t) tasks; /* the file's ids of the batch's */
	uint64_t samples;
};

static int compare_places(const void *left, const void *right)
{
	const struct callgrind_place *a = *(const void *const *)left,
				     *b = *(const void *const *)right;

	if (a->key.object != b->key.object)
		return strcmp(a->key.object, b->key.object);
	return COMPARE(a->key.address, b->key.address) ?: COMPARE(a, b);
}

static void find_objects(struct conversion *c)
{
	vector_each(place, &c->file.places)
		vector_push(&c->places, place);
	vector_sort(&c->places, compare_places);
	vector_each(place, &c->places) {
		const char *path = (*place)->key.object;

		if (!c->objects.count || vector_last(&c->objects).counted.path != path)
			vector_push(&c->objects, { .counted = { &c->file, path, place, 0 } });
		vector_last(&c->objects).counted.place_count++;
	}
}

static void match_object(void *context, size_t index)
{
	struct conversion *c = context;
	struct object *object = &c->objects.at[index];

	if (*object->counted.path)
		object->match = binary_match_find(&object->counted, &c->match_request);
}

static void describe_run(struct conversion *c)
{
	struct callgrind_file *file = &c->file;
	const char *command = property_find(&file->properties, "command") ?: "";
	AUTO_FREE char *program = must_strndup(command, strcspn(command, " "));
	bool counts_data = false;

	c->comm = string_table_intern(&file->strings, text_base_name(program));
	vector_each(event, &file->events) {
		vector_push(&c->events,
			    { event->name, SOURCE_CALLGRIND, callgrind_event_role(event->name),
			      .flags = EVENT_NO_KERNEL });
		counts_data |= callgrind_event_depth(event->name) != DEPTH_NONE;
	}
	/* Without the cache simulator, how often an instruction ran stands for its accesses. */
	if (!counts_data)
		c->events.at[0].role = ROLE_PLAIN;
	vector_each(object, &c->objects) {
		if (!object->match.objection || file->properties.count > MOST_UNMATCHED_TOLD)
			continue;
		AUTO_FREE char *name = must_format(PROPERTY_UNMATCHED "%s", object->counted.path);

		vector_push(&file->properties,
			    { string_table_intern(&file->strings, name), object->match.objection });
	}
}

static void send_batch(struct conversion *c, enum chunk_type type)
{
	struct batch *batch = &c->batch;

	vector_push(&batch->totals, { .samples_before = c->samples });
	c->samples += batch->sample_count;
	vector_each(event, &c->events)
		vector_push(&batch->events, *event);
	/* As from prec, the first and the last have them. */
	if (!batch->sample_count)
		vector_each(property, &c->file.properties)
			vector_push(&batch->properties, *property);
	for (enum sample_column column = 0; column < COLUMN_COUNT; column++)
		while (batch->columns[column].count < batch->sample_count)
			vector_push(&batch->columns[column], column == COLUMN_CPU ? MAX_CPUS : 0);
	if (c->observer.see_chunk) {
		c->chunk.type = type;
		c->chunk.payload.count = 0;
		batch_order(batch);
		batch_encode(&c->worker.codec, batch, &c->chunk.payload);
		c->observer.see_chunk(c->observer.context, &c->chunk);
	}
	intake_batch(&c->intake, &c->worker, batch, c->chunk.sequence++);
	batch_clear(batch);
	key_table_clear(&c->tasks);
}

/* A batch has one. With no build-id, nothing will be read from the file at its path. */
static void add_binary(struct batch *batch, const struct object *object)
{
	const struct counted_object *counted = &object->counted;
	const struct binary *binary = object->match.binary;

	vector_push(&batch->binaries,
		    { *counted->path ? counted->path : "[unknown]", binary ? binary->build_id : "",
		      .kind = *counted->path ? BINARY_FILE : BINARY_UNKNOWN });
	if (*counted->path)
		vector_push(&batch->mappings,
			    { .size = counted->places[counted->place_count - 1]->key.address + 1 });
}

/* callgrind keeps a function's name after a jump into another, so symbols come first. */
static uint32_t add_location(struct batch *batch, struct object *object,
			     const struct callgrind_place *place)
{
	struct binary *binary = object->match.binary;
	const struct symbol *symbol =
		binary ? binary_function_at(binary, place->key.address) : NULL;
	struct batch_function *last =
		batch->functions.count ? &vector_last(&batch->functions) : NULL;
	uint64_t start = symbol ? symbol->start : 0;

	if (!symbol || symbol != object->symbol)
		object->name =
			symbol ? binary_match_name(&object->match, symbol, place->key.function)
			       : place->key.function;
	object->symbol = symbol;
	if (!last || last->start != start || strcmp(last->name, object->name))
		vector_push(
			&batch->functions,
			{ .start = start, .name = arena_strdup(&batch->strings, object->name) });
	struct batch_location location = { batch->functions.count - 1, place->key.address - start };

	if (!batch->locations.count ||
	    vector_last(&batch->locations).function != location.function ||
	    vector_last(&batch->locations).offset != location.offset)
		vector_push(&batch->locations, location);
	return batch->locations.count - 1;
}

static uint32_t add_task(struct conversion *c, uint32_t id)
{
	struct callgrind_task task = c->file.tasks.at[id].key;
	uint32_t row = key_table_intern(&c->tasks, id);

	if (row == c->batch.tasks.count)
		vector_push(&c->batch.tasks, { task.pid, task.thread ?: task.pid,
					       .process_name = c->comm, .comm = c->comm });
	return row;
}

/* For a count that is not about the instruction's own operand in memory. */
static enum site_flag flag_of(const struct callgrind_place *place, const struct instruction *at,
			      enum event_role role)
{
	enum access access = role == ROLE_LOADS ? ACCESS_LOAD : ACCESS_STORE;

	if ((place->key.kind == LINE_AFTER_CALL && at->flow != FLOW_NEXT) ||
	    (place->key.kind == LINE_REPEATED && at->flow == FLOW_CALL))
		return SITE_IN_SKIPPED_CODE;
	if ((role == ROLE_LOADS || role == ROLE_STORES) && at->access && !(at->access & access))
		return SITE_ON_STACK;
	return 0;
}

static void add_place(struct conversion *c, struct object *object, size_t index)
{
	const struct callgrind_place *place = object->counted.places[index];
	const struct instruction *instructions = object->match.instructions;
	struct batch *batch = &c->batch;

	if (!batch->binaries.count)
		add_binary(batch, object);
	struct site site = { .stack = NO_ID,
			     .caller = NO_ID,
			     .location = add_location(batch, object, place),
			     .task = add_task(c, place->key.task),
			     .mapping = batch->mappings.count ? 0 : NO_ID,
			     .data_mapping = NO_ID,
			     .mode = MODE_USER,
			     .blame = BLAME_EXACT };

	each_count(count, &c->file, place) {
		site.event = count->event;
		site.flags = instructions ? flag_of(place, &instructions[index],
						    c->events.at[count->event].role)
					  : 0;
		vector_push(&batch->sites, site);
		vector_push(&batch->columns[COLUMN_SITE], batch->sample_count++);
		vector_push(&batch->columns[COLUMN_PERIOD], count->value);
	}
}

static void send_object(struct conversion *c, struct object *object)
{
	for (size_t i = 0; i < object->counted.place_count; i++) {
		add_place(c, object, i);
		if (i + 1 == object->counted.place_count ||
		    c->batch.sample_count > BATCH_MAX_SAMPLES - MAX_EVENTS ||
		    c->batch.strings.total + 2 * c->tasks.count * strlen(c->comm) >
			    BATCH_MAX_TEXT / 4)
			send_batch(c, CHUNK_BATCH);
	}
}

static struct error *check_room(const struct profile *profile, const struct callgrind_file *file,
				const char *name)
{
	for (size_t id = 0; id < profile->catalog.events.count; id++) {
		uint32_t own = callgrind_file_event(file, profile->catalog.events.at[id].name);

		if (own != NO_ID &&
		    file->events.at[own].total > UINT64_MAX - profile->totals[id].period)
			return error_new("with %s, the counts of %s add up to more than 64 bits",
					 name, file->events.at[own].name);
	}
	return NULL;
}

static void conversion_free(struct conversion *c)
{
	vector_each(object, &c->objects)
		binary_match_free(&object->match);
	vector_free(&c->objects);
	vector_free(&c->places);
	vector_free(&c->events);
	intake_worker_free(&c->worker);
	vector_free(&c->chunk.payload);
	batch_free(&c->batch);
	key_table_free(&c->tasks);
	callgrind_file_free(&c->file);
}

bool callgrind_left_empty(const char *path)
{
	AUTO_FREE char *first = must_format("%s-01", path);
	struct stat status;

	return !stat(path, &status) && S_ISREG(status.st_mode) && !status.st_size &&
	       !access(first, F_OK);
}

struct error *profile_load_callgrind(struct profile *profile, struct input *input,
				     const struct tally_request *request,
				     struct load_observer observer)
{
	AUTO(conversion_free) struct conversion c = { .observer = observer };
	struct stat status;

	TRY(callgrind_file_read(&c.file, input));
	TRY(check_room(profile, &c.file, input->name));
	c.match_request =
		(struct match_request){ request->symfs, request->tries_symfs_last,
					input->size && !fstat(input->fd, &status) ? &status
										  : NULL };
	find_objects(&c);
	parallel_for(c.objects.count, match_object, &c);
	describe_run(&c);
	intake_begin(&c.intake, profile, input->name, request);
	c.intake.see_batch = observer.see_batch;
	c.intake.context = observer.context;
	send_batch(&c, CHUNK_BATCH);
	vector_each(object, &c.objects)
		send_object(&c, object);
	/* A copy of a damaged file must not pass for whole. */
	send_batch(&c, c.file.damage ? CHUNK_BATCH : CHUNK_END);
	intake_hand_over(&c.intake, &c.worker);
	intake_end(&c.intake, NULL);
	struct recording *recording = &vector_last(&profile->recordings);

	recording->damage = recording->damage ?: TAKE(c.file.damage);
	return NULL;
}
