#include "report/export/script.h"

#include <inttypes.h>

#include "common/base/numbers.h"
#include "report/binaries/late_names.h"

/* How far apart in time the batches of a recorder's threads can be, unless one falls behind. */
#define MOST_OVERLAP (3 * NS_PER_SECOND)

struct moment {
	uint64_t time;
	uint64_t index;
	char *text; /* if it is held back */
};

struct scripting {
	struct workspace *workspace;
	FILE *out;
	const struct batch *batch;
	const struct batch_ids *ids;
	string_vector frames; /* the lines for each of the batch's locations, or NULL */
	byte_buffer text;     /* of one sample */
	int event_width;
	bool batches_overlap;
	VECTOR(struct moment) held;
	uint64_t held_so_far;
};

static struct location_key location_of(const struct scripting *s, uint32_t row)
{
	struct location_key location =
		s->workspace->profile.catalog.locations.at[s->ids->locations.at[row]].key;

	location.function = late_names_find(&s->workspace->profile.catalog, s->workspace->code,
					    location.function, &location.address);
	return location;
}

static void print_symbol(const struct scripting *s, struct location_key location,
			 uint64_t shown_address, byte_buffer *text)
{
	struct catalog *catalog = &s->workspace->profile.catalog;
	const struct catalog_function *function = &catalog->functions.at[location.function];

	buffer_printf(text, "\t%16" PRIx64 " %s", shown_address,
		      catalog_function_name(catalog, location.function));
	if (*function->key.name)
		buffer_printf(text, "+0x%" PRIx64, location.address - function->key.start);
	buffer_printf(
		text, " (%s)\n",
		catalog_printable(catalog, catalog->binaries.at[function->key.binary].paths.at[0]));
}

static char *describe_frame(const struct scripting *s, struct location_key location)
{
	byte_buffer text = { 0 };
	struct catalog *catalog = &s->workspace->profile.catalog;
	struct catalog_function function = catalog->functions.at[location.function];
	AUTO_VECTOR inlined_call_vector calls = { 0 };

	if (!s->workspace->display.no_inline && !function.key.unread)
		code_inlined_at(s->workspace->code, function.key.binary, location.address, &calls);
	while (calls.count)
		buffer_printf(
			&text, "\t%16" PRIx64 " %s (inlined)\n", location.address,
			catalog_function_name(
				catalog, catalog_inlined_function(catalog, function.key.binary,
								  calls.at[--calls.count].name)));
	print_symbol(s, location, location.address, &text);
	return buffer_string(&text);
}

static void print_frame(struct scripting *s, uint32_t row)
{
	char **lines = &s->frames.at[row];

	*lines = *lines ?: describe_frame(s, location_of(s, row));
	buffer_append(&s->text, *lines, strlen(*lines));
}

static uint64_t address_in_memory(const struct batch *batch, const struct site *site)
{
	const struct batch_location *location = &batch->locations.at[site->location];
	uint64_t address = batch->functions.at[location->function].start + location->offset;

	return site->mapping == NO_ID ? address
				      : address + batch->mappings.at[site->mapping].start -
						batch->mappings.at[site->mapping].base;
}

static void print_stack(struct scripting *s, const struct site *site)
{
	print_frame(s, site->location);
	for (uint32_t frame = site->stack; frame != NO_ID;
	     frame = s->batch->frames.at[frame].parent)
		print_frame(s, s->batch->frames.at[frame].location);
	if (site->flags & SITE_STACK_CUT)
		buffer_printf(&s->text, "\t%16x [cut] ([unknown])\n", 0);
}

static int widest_event_name(const struct catalog *catalog)
{
	size_t widest = 0;

	vector_each(event, &catalog->events)
		widest = MAX(widest, strlen(event->name));
	return widest;
}

static void print_sample(struct scripting *s, size_t index)
{
	const struct batch *batch = s->batch;
	struct catalog *catalog = &s->workspace->profile.catalog;
	const struct site *site = &batch->sites.at[batch->columns[COLUMN_SITE].at[index]];
	const struct event *event = &catalog->events.at[s->ids->events.at[site->event]];
	struct cell_key cell = { .task = s->ids->tasks.at[site->task] };
	struct location_key own = location_of(s, site->location);
	uint64_t time = batch->columns[COLUMN_TIME].at[index],
		 cpu = batch->columns[COLUMN_CPU].at[index];
	bool has_stack = batch->events.at[site->event].flags & EVENT_HAS_STACKS;

	if (!filter_keeps(s->workspace->filter, catalog, &cell, own.function))
		return;
	buffer_printf(&s->text, "%s %7d ", catalog->tasks.at[cell.task].key.comm,
		      (int)batch->tasks.at[site->task].tid);
	if (cpu != MAX_CPUS)
		buffer_printf(&s->text, "[%03" PRIu64 "] ", cpu);
	buffer_printf(&s->text,
		      "%5" PRIu64 ".%06" PRIu64 ": %10" PRIu64 " %*s: ", time / NS_PER_SECOND,
		      time % NS_PER_SECOND / 1000, batch->columns[COLUMN_PERIOD].at[index],
		      s->event_width, event->name);
	if (s->workspace->display.show_addresses)
		buffer_printf(&s->text, "%16" PRIx64, batch->columns[COLUMN_ADDRESS].at[index]);
	vector_push(&s->text, '\n');
	if (has_stack) {
		print_stack(s, site);
	} else {
		/* perf would stay on the same line, but viewers read only its layout for stacks. */
		print_symbol(s, own, address_in_memory(batch, site), &s->text);
	}
	vector_push(&s->text, '\n');
}

static int compare_moments(const void *left, const void *right)
{
	const struct moment *a = left, *b = right;

	return COMPARE(a->time, b->time) ?: COMPARE(a->index, b->index);
}

static void release_until(struct scripting *s, uint64_t time)
{
	size_t kept = 0;

	vector_sort(&s->held, compare_moments);
	vector_each(moment, &s->held) {
		if (moment->time > time) {
			s->held.at[kept++] = *moment;
			continue;
		}
		fputs(moment->text, s->out);
		free(moment->text);
	}
	s->held.count = kept;
}

static void print_batch(void *context, const struct batch *batch, const struct batch_ids *ids,
			const struct tally_request *request)
{
	struct scripting *s = context;
	AUTO_VECTOR VECTOR(struct moment) moments = { 0 };

	s->batch = batch;
	s->ids = ids;
	while (s->frames.count < batch->locations.count)
		vector_push(&s->frames, NULL);
	late_names_prepare(&s->workspace->profile.catalog, s->workspace->code, &ids->functions);
	s->event_width = widest_event_name(&s->workspace->profile.catalog);
	for (size_t i = 0; i < batch->sample_count; i++) {
		uint64_t time = batch->columns[COLUMN_TIME].at[i];

		if ((!request->cpus.count ||
		     number_set_has(&request->cpus, batch->columns[COLUMN_CPU].at[i])) &&
		    (!request->times.ranges.count || time_ranges_contain(&request->times, time)))
			vector_push(&moments, { time, i, NULL });
	}
	vector_sort(&moments, compare_moments);
	s->batches_overlap |= property_find(&batch->properties, "threads") != NULL;
	vector_each(moment, &moments) {
		s->text.count = 0;
		print_sample(s, moment->index);
		if (s->batches_overlap)
			vector_push(&s->held, { moment->time, s->held_so_far++,
						must_strdup(buffer_string(&s->text)) });
		else
			fputs(buffer_string(&s->text), s->out);
	}
	string_vector_free(&s->frames);
	if (moments.count && moments.at->time > MOST_OVERLAP)
		release_until(s, moments.at->time - MOST_OVERLAP);
}

struct looking_ahead {
	struct catalog *catalog;
	uint32_t recording;
};

static void take_late_names(void *context, const struct batch *batch, const struct batch_ids *ids,
			    const struct tally_request *request)
{
	const struct looking_ahead *ahead = context;
	AUTO(batch_ids_free) struct batch_ids imported = { 0 };

	(void)ids;
	(void)request;
	vector_each(function, &batch->functions)
		if (function->late_size && !imported.functions.count)
			catalog_import_code(ahead->catalog, batch, ahead->recording, &imported);
}

/* Samples are printed as they are read, but a JIT compiler's names may come long after them. */
static void look_ahead(struct workspace *workspace, uint32_t recording)
{
	const char *path = workspace->load->inputs.at[recording];
	struct looking_ahead ahead = { &workspace->profile.catalog, recording };
	AUTO(profile_free) struct profile survey = { 0 };

	if (profile_is_stored_at(path))
		error_discard(profile_load(
			&survey, path, &(struct tally_request){ 0 },
			(struct load_observer){ &ahead, .see_batch = take_late_names }));
}

struct error *script_print(struct workspace *workspace, FILE *out)
{
	struct scripting scripting = { .workspace = workspace, .out = out };

	for (uint32_t i = 0; i < workspace->load->inputs.count; i++)
		look_ahead(workspace, i);
	struct error *error =
		workspace_load(workspace, (struct load_observer){ .context = &scripting,
								  .see_batch = print_batch });

	release_until(&scripting, UINT64_MAX);
	vector_free(&scripting.held);
	vector_free(&scripting.text);
	return error;
}
