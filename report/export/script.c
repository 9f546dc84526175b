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
			 uint64_t shown_address)
{
	struct catalog *catalog = &s->workspace->profile.catalog;
	const struct catalog_function *function = &catalog->functions.at[location.function];

	fprintf(s->out, "%16" PRIx64 " %s", shown_address,
		catalog_function_name(catalog, location.function));
	if (*function->key.name)
		fprintf(s->out, "+0x%" PRIx64, location.address - function->key.start);
	fprintf(s->out, " (%s)\n",
		catalog_printable(catalog, catalog->binaries.at[function->key.binary].paths.at[0]));
}

static void print_frame(const struct scripting *s, struct location_key location,
			uint64_t shown_address)
{
	struct catalog *catalog = &s->workspace->profile.catalog;
	struct catalog_function function = catalog->functions.at[location.function];
	AUTO_VECTOR inlined_call_vector calls = { 0 };

	if (!s->workspace->display.no_inline && !function.key.unread)
		code_inlined_at(s->workspace->code, function.key.binary, location.address, &calls);
	while (calls.count)
		fprintf(s->out, "\t%16" PRIx64 " %s (inlined)\n", shown_address,
			catalog_function_name(
				catalog, catalog_inlined_function(catalog, function.key.binary,
								  calls.at[--calls.count].name)));
	fputc('\t', s->out);
	print_symbol(s, location, shown_address);
}

static uint64_t address_in_memory(const struct batch *batch, const struct site *site)
{
	const struct batch_location *location = &batch->locations.at[site->location];
	uint64_t address = batch->functions.at[location->function].start + location->offset;

	return site->mapping == NO_ID ? address
				      : address + batch->mappings.at[site->mapping].start -
						batch->mappings.at[site->mapping].base;
}

static void print_stack(const struct scripting *s, const struct site *site, struct location_key own)
{
	print_frame(s, own, own.address);
	for (uint32_t frame = site->stack; frame != NO_ID;
	     frame = s->batch->frames.at[frame].parent) {
		struct location_key caller = location_of(s, s->batch->frames.at[frame].location);

		print_frame(s, caller, caller.address);
	}
	if (site->flags & SITE_STACK_CUT)
		fprintf(s->out, "\t%16x [cut] ([unknown])\n", 0);
}

static int widest_event_name(const struct catalog *catalog)
{
	size_t widest = 0;

	vector_each(event, &catalog->events)
		widest = MAX(widest, strlen(event->name));
	return widest;
}

static void print_sample(const struct scripting *s, size_t index)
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
	fprintf(s->out, "%s %7d ", catalog->tasks.at[cell.task].key.comm,
		(int)batch->tasks.at[site->task].tid);
	if (cpu != MAX_CPUS)
		fprintf(s->out, "[%03" PRIu64 "] ", cpu);
	fprintf(s->out, "%5" PRIu64 ".%06" PRIu64 ": %10" PRIu64 " %*s: ", time / NS_PER_SECOND,
		time % NS_PER_SECOND / 1000, batch->columns[COLUMN_PERIOD].at[index],
		s->event_width, event->name);
	if (s->workspace->display.show_addresses)
		fprintf(s->out, "%16" PRIx64, batch->columns[COLUMN_ADDRESS].at[index]);
	fputc('\n', s->out);
	if (has_stack) {
		print_stack(s, site, own);
	} else {
		/* perf would stay on the same line, but viewers read only its layout for stacks. */
		fputc('\t', s->out);
		print_symbol(s, own, address_in_memory(batch, site));
	}
	fputc('\n', s->out);
}

static int compare_moments(const void *left, const void *right)
{
	const struct moment *a = left, *b = right;

	return COMPARE(a->time, b->time) ?: COMPARE(a->index, b->index);
}

static void hold_sample(struct scripting *s, struct moment moment)
{
	struct scripting into_memory = *s;
	size_t size;

	into_memory.out = open_memstream(&moment.text, &size);
	print_sample(&into_memory, moment.index);
	fclose(into_memory.out);
	moment.index = s->held_so_far++;
	vector_push(&s->held, moment);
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
		if (s->batches_overlap)
			hold_sample(s, *moment);
		else
			print_sample(s, moment->index);
	}
	if (moments.count && moments.at->time > MOST_OVERLAP)
		release_until(s, moments.at->time - MOST_OVERLAP);
}

static void take_late_names(void *catalog, const struct batch *batch, const struct batch_ids *ids,
			    const struct tally_request *request)
{
	AUTO(batch_ids_free) struct batch_ids imported = { 0 };

	(void)ids;
	(void)request;
	vector_each(function, &batch->functions)
		if (function->late_size && !imported.functions.count)
			catalog_import_code(catalog, batch, &imported);
}

/* Samples are printed as they are read, but a JIT compiler's names may come long after them. */
static void look_ahead(struct workspace *workspace, const char *path)
{
	AUTO(profile_free) struct profile survey = { 0 };

	if (profile_is_stored_at(path))
		error_discard(profile_load(&survey, path, &(struct tally_request){ 0 },
					   (struct load_observer){ &workspace->profile.catalog,
								   .see_batch = take_late_names }));
}

struct error *script_print(struct workspace *workspace, FILE *out)
{
	struct scripting scripting = { .workspace = workspace, .out = out };

	vector_each(path, &workspace->load->inputs)
		look_ahead(workspace, *path);
	struct error *error =
		workspace_load(workspace, (struct load_observer){ .context = &scripting,
								  .see_batch = print_batch });

	release_until(&scripting, UINT64_MAX);
	vector_free(&scripting.held);
	return error;
}
