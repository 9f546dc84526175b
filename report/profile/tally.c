#include "report/profile/tally.h"

#include "common/base/numbers.h"
#include "report/profile/data_source.h"

enum {
	MOST_SLICES_A_WAIT = 1 << 16
};

void tally_free(struct tally *tally)
{
	cells_free(&tally->cells);
	batch_ids_free(&tally->ids);
	vector_free(&tally->groups);
	vector_free(&tally->group_costs);
	vector_free(&tally->group_of_site);
	vector_free(&tally->touched_groups);
}

unsigned tally_columns(const struct tally_request *request)
{
	unsigned details = request->details, columns = BIT(COLUMN_SITE) | BIT(COLUMN_PERIOD);

	if (details & DETAIL_CPU || request->cpus.count)
		columns |= BIT(COLUMN_CPU);
	if (details & (DETAIL_TIME | DETAIL_MOMENT) || request->times.ranges.count ||
	    request->reads_times)
		columns |= BIT(COLUMN_TIME);
	if (details & DETAIL_DATA)
		columns |= BIT(COLUMN_ADDRESS);
	if (details & DETAIL_DATA_SOURCE)
		columns |= BIT(COLUMN_DATA_SOURCE);
	if (details & (DETAIL_DATA | DETAIL_DATA_SOURCE) || request->by_weight)
		columns |= BIT(COLUMN_WEIGHT);
	return columns;
}

unsigned tally_columns_for_events(const event_vector *events)
{
	unsigned columns = 0;

	vector_each(event, events) {
		if (event_is_counted(event))
			continue;
		if (event->role == ROLE_OTHER)
			columns |= BIT(COLUMN_CPU) | BIT(COLUMN_TIME) | BIT(COLUMN_ADDRESS) |
				   BIT(COLUMN_STAND_IN);
		else if (event_has_levels(event))
			columns |= BIT(COLUMN_WEIGHT) | BIT(COLUMN_DATA_SOURCE);
	}
	return columns;
}

bool tally_notes_callers(const struct tally_request *request)
{
	return request->details & DETAIL_INSTRUCTION && request->details & DETAIL_DATA;
}

bool tally_import(struct tally *tally, struct catalog *catalog, const struct batch *batch,
		  uint32_t recording, uint32_t sequence)
{
	unsigned details = tally->request->details;

	if (details & (DETAIL_FUNCTION | DETAIL_INSTRUCTION | DETAIL_DATA | DETAIL_STACK))
		catalog_import_code(catalog, batch, recording, &tally->ids);
	if (details & DETAIL_STACK)
		catalog_import_stacks(catalog, batch, &tally->ids);
	if (details & DETAIL_TASK)
		catalog_import_tasks(catalog, batch, recording, sequence, &tally->ids);
	else if (details & DETAIL_COMM)
		catalog_import_comms(catalog, batch, &tally->ids);
	if (details & DETAIL_HOST)
		tally->host = catalog_import_host(catalog, batch);
	tally->recording = recording;
	return catalog_import_events(catalog, batch, &tally->ids);
}

static bool may_be_named_later(const struct batch *batch, const struct batch_location *location)
{
	const struct batch_function *function = &batch->functions.at[location->function];
	const struct batch_binary *binary = &batch->binaries.at[function->binary];

	return !function->start &&
	       (binary->kind == BINARY_ANONYMOUS || (binary->unread && *binary->build_id));
}

static void describe_caller(const struct tally *tally, const struct batch *batch,
			    const struct site *site, struct cell_key *key)
{
	uint32_t row = site->caller;

	if (row == NO_ID && site->stack != NO_ID)
		row = batch->frames.at[site->stack].location;
	if (row == NO_ID || site->mode != MODE_USER || !blame_names_instruction(site->blame) ||
	    batch->events.at[site->event].role == ROLE_OTHER)
		return;
	const struct batch_location *call = &batch->locations.at[row];

	if (batch->functions.at[call->function].start && call->offset <= UINT32_MAX) {
		key->caller = tally->ids.functions.at[call->function];
		key->caller_offset = call->offset;
	}
}

static void describe_site(const struct tally *tally, const struct batch *batch,
			  const struct site *site, struct site_group *group)
{
	const struct batch_location *location = &batch->locations.at[site->location];
	const struct event *event = &batch->events.at[site->event];
	const struct batch_ids *ids = &tally->ids;
	unsigned details = tally->request->details;
	struct cell_key *key = &group->key;

	key->event = ids->events.at[site->event];
	/* The columns were chosen by the first batch's events, and this one may have others. */
	bool has_columns = tally->has_time &&
			   (event->source == SOURCE_TIMER || batch->columns[COLUMN_WEIGHT].count);

	group->event = has_columns && event_has_time(&batch->events, event) ? event : NULL;
	if (details & (DETAIL_TASK | DETAIL_COMM))
		key->task = ids->tasks.at[site->task];
	if (details & (DETAIL_FUNCTION | DETAIL_INSTRUCTION))
		key->function = ids->functions.at[location->function];
	if (details & DETAIL_INSTRUCTION ||
	    (details & DETAIL_FUNCTION && may_be_named_later(batch, location)))
		key->address = batch->functions.at[location->function].start + location->offset;
	if (details & DETAIL_INSTRUCTION) {
		key->blame_offset = site->blame_offset;
		key->blame = site->blame;
		key->mode = site->mode;
		key->flags = site->flags & (SITE_ON_STACK | SITE_IN_SKIPPED_CODE);
	}
	if (tally_notes_callers(tally->request))
		describe_caller(tally, batch, site, key);
	if (details & DETAIL_STACK) {
		key->stack = site->stack == NO_ID ? NO_ID : ids->frames.at[site->stack];
		key->flags |= site->flags & SITE_STACK_CUT;
	}
	bool is_shared = batch_shared_mapping(batch, site);

	if (details & (is_shared ? DETAIL_ADDRESS : DETAIL_DATA) && site->data_mapping != NO_ID) {
		const struct batch_mapping *image = &batch->mappings.at[site->data_mapping];

		key->data_binary = ids->binaries.at[image->binary];
		group->data_bias = image->start - image->base - (is_shared ? DATA_ELSEWHERE : 0);
	}
}

/* A quick test that most sites pass, if only the function matters. */
static bool is_in_same_function(const struct batch *batch, const struct site *a,
				const struct site *b)
{
	const struct batch_location *location = &batch->locations.at[a->location];

	return location->function == batch->locations.at[b->location].function &&
	       a->task == b->task && a->event == b->event && !may_be_named_later(batch, location);
}

/* Sites come mostly in order of address, so those of one function are neighbours. */
static void group_sites(struct tally *tally, const struct batch *batch)
{
	bool is_coarse = !(tally->request->details &
			   (DETAIL_INSTRUCTION | DETAIL_STACK | DETAIL_DATA | DETAIL_ADDRESS));
	uint32_t recording = tally->request->details & DETAIL_RECORDING ? tally->recording : 0;
	const struct site *sites = batch->sites.at;

	tally->groups.count = 0;
	vector_resize(&tally->group_of_site, batch->sites.count);
	for (size_t i = 0; i < batch->sites.count; i++) {
		if (i && is_coarse && is_in_same_function(batch, &sites[i], &sites[i - 1])) {
			tally->group_of_site.at[i] = tally->groups.count - 1;
			continue;
		}
		struct site_group group = { .key = { .stack = NO_ID,
						     .data_binary = NO_ID,
						     .host = tally->host,
						     .recording = recording } };

		describe_site(tally, batch, &sites[i], &group);
		if (!i || memcmp(&group, &vector_last(&tally->groups), sizeof(group)))
			vector_push(&tally->groups, group);
		tally->group_of_site.at[i] = tally->groups.count - 1;
	}
	vector_resize(&tally->group_costs, tally->groups.count);
	memset(tally->group_costs.at, 0, tally->groups.count * sizeof(struct cost));
	vector_reserve(&tally->touched_groups, tally->groups.count + 1);
}

static struct cell *add_to_cell(cell_table *cells, const struct cell_key *key, struct cost cost)
{
	struct cell *cell = key_table_get(cells, *key);

	cost_add(&cell->cost, cost);
	return cell;
}

static void add_time(struct cost *cost, const struct event *event, const struct batch *batch,
		     size_t sample)
{
	uint64_t source = batch->columns[COLUMN_DATA_SOURCE].at[sample],
		 time = batch->columns[COLUMN_PERIOD].at[sample];
	bool is_miss = data_source_is_miss(source);

	if (event->source != SOURCE_TIMER) {
		struct access_wait wait = data_source_wait(
			event->source, source, batch->columns[COLUMN_WEIGHT].at[sample]);

		time *= wait.cycles;
		is_miss = wait.is_miss;
	} else if (source & DATA_SOURCE_REPEATS_TICK) {
		return;
	}
	cost->time += time;
	cost->miss += is_miss ? time : 0;
	cost->unknown += data_source_estimate(source) == ESTIMATE_UNKNOWN ? time : 0;
}

/* For samples that differ in nothing but their site. */
static void count_by_group(struct tally *tally, const struct batch *batch, size_t first, size_t end,
			   uint32_t cpu)
{
	const uint64_t *sites = batch->columns[COLUMN_SITE].at,
		       *periods = batch->columns[COLUMN_PERIOD].at;
	const uint64_t *repeats = batch->repeats.count ? batch->repeats.at : NULL;
	const uint32_t *group_of_site = tally->group_of_site.at;
	struct cost *costs = tally->group_costs.at;
	uint32_t *touched = tally->touched_groups.at;
	size_t touched_count = 0;

	for (size_t i = first; i < end; i++) {
		uint32_t group = group_of_site[sites[i]];

		touched[touched_count] = group;
		touched_count += !costs[group].samples;
		costs[group].samples += repeats ? repeats[i] : 1;
		costs[group].period += periods[i];
	}
	for (size_t i = first; i < end && tally->has_time; i++) {
		uint32_t group = group_of_site[sites[i]];

		if (tally->groups.at[group].event)
			add_time(&costs[group], tally->groups.at[group].event, batch, i);
	}
	for (size_t i = 0; i < touched_count; i++) {
		struct cell_key *key = &tally->groups.at[touched[i]].key;

		key->cpu = cpu;
		add_to_cell(&tally->cells, key, costs[touched[i]]);
		costs[touched[i]] = (struct cost){ 0 };
	}
}

static uint64_t data_address_of(const struct site_group *group, uint64_t address, bool in_full)
{
	if (group->key.data_binary != NO_ID)
		return address - group->data_bias;
	return address ? DATA_ELSEWHERE | (in_full ? address : address % CACHE_LINE) : 0;
}

/* A wait is a span that ends at its sample's time. Each slice, and each range, gets its part. */
static void count_wait(struct tally *tally, struct cell_key key, uint64_t end, uint64_t length)
{
	const struct tally_request *request = tally->request;
	uint64_t slice = request->details & DETAIL_TIME ? request->time_slice : UINT64_MAX;
	uint64_t start = end - MIN(length, end);

	for (size_t slices = 1; start < end; slices++) {
		key.time = start / slice * slice;
		uint64_t next = slices < MOST_SLICES_A_WAIT && end - key.time > slice
					? key.time + slice
					: end;
		uint64_t part = request->times.ranges.count
					? time_ranges_overlap(&request->times, start, next)
					: next - start;

		if (part)
			add_to_cell(&tally->cells, &key,
				    (struct cost){ .samples = 1, .period = part });
		start = next;
	}
}

/*
 * Two ticks in a row on one line may be one moment, if the thread was held up between them. They
 * would pass for a sign that the lines are few, so only a third makes them count.
 */
static void note_line(struct tally *tally, struct cell *cell, const struct batch *batch,
		      size_t sample)
{
	uint64_t line = line_of_place(place_of_sample(batch, sample));

	if (!line || batch->columns[COLUMN_DATA_SOURCE].at[sample] & DATA_SOURCE_REPEATS_TICK)
		return;
	tally->run_on_line = line == tally->last_line ? tally->run_on_line + 1 : 1;
	tally->last_line = line;
	if (tally->run_on_line != 2)
		line_set_add(&cell->lines, line, tally->recording);
	if (tally->run_on_line == 3)
		line_set_add(&cell->lines, line, tally->recording);
}

static void count_one_by_one(struct tally *tally, const struct batch *batch, size_t first,
			     size_t end, uint32_t cpu)
{
	const struct tally_request *request = tally->request;
	const u64_vector *columns = batch->columns;
	bool is_by_time = request->times.ranges.count || request->details & DETAIL_TIME;
	bool has_weights = tally_columns(request) & BIT(COLUMN_WEIGHT);
	bool is_for_sink = request->sink && request->sink->take;

	for (size_t i = first; i < end; i++) {
		struct site_group *group =
			&tally->groups.at[tally->group_of_site.at[columns[COLUMN_SITE].at[i]]];
		struct cell_key key = group->key;

		key.cpu = cpu;
		if (is_by_time && batch_sample_is_wait(batch, i)) {
			if (!is_for_sink)
				count_wait(tally, key, columns[COLUMN_TIME].at[i],
					   columns[COLUMN_PERIOD].at[i]);
			continue;
		}
		if (request->times.ranges.count &&
		    !time_ranges_contain(&request->times, columns[COLUMN_TIME].at[i]))
			continue;
		if (request->details & DETAIL_TIME)
			key.time = columns[COLUMN_TIME].at[i] / request->time_slice *
				   request->time_slice;
		if (request->details & DETAIL_DATA)
			key.data_address = data_address_of(group, columns[COLUMN_ADDRESS].at[i],
							   request->details & DETAIL_ADDRESS);
		if (request->details & DETAIL_MOMENT && key.data_address)
			key.time = columns[COLUMN_TIME].at[i];
		if (request->details & DETAIL_DATA_SOURCE)
			key.data_source =
				columns[COLUMN_DATA_SOURCE].at[i] & ~DATA_SOURCE_REPEATS_TICK;
		struct cost cost = { .samples = 1,
				     .period = columns[COLUMN_PERIOD].at[i],
				     .weight = has_weights ? columns[COLUMN_WEIGHT].at[i] : 0 };

		if (group->event)
			add_time(&cost, group->event, batch, i);
		if (request->by_weight && !batch_sample_is_wait(batch, i))
			cost.period = cost.weight ?: 1;
		if (is_for_sink) {
			request->sink->take(request->sink->context, group,
					    &(struct cell){ key, .cost = cost });
			continue;
		}
		struct cell *cell = add_to_cell(&tally->cells, &key, cost);

		if (request->details & DETAIL_LINES && group->event)
			note_line(tally, cell, batch, i);
	}
}

void tally_count(struct tally *tally, const struct batch *batch)
{
	const struct tally_request *request = tally->request;
	unsigned columns = tally_columns(request);
	bool by_group = !(columns & ~SUMMED_COLUMNS);
	const uint64_t *cpus = columns & BIT(COLUMN_CPU) ? batch->columns[COLUMN_CPU].at : NULL;
	size_t rows = batch->repeats.count ?: batch->sample_count;

	tally->has_time = tally_columns_for_events(&batch->events) &&
			  batch->columns[COLUMN_DATA_SOURCE].count;
	tally->last_line = 0;
	group_sites(tally, batch);
	/* One run for each CPU, since the writer sorts samples that way. */
	for (size_t first = 0, end; first < rows; first = end) {
		uint32_t cpu = cpus ? cpus[first] : 0;

		for (end = cpus ? first : rows; end < rows && cpus[end] == cpu;)
			end++;
		if (!request->cpus.count || number_set_has(&request->cpus, cpu))
			(by_group ? count_by_group : count_one_by_one)(
				tally, batch, first, end, request->details & DETAIL_CPU ? cpu : 0);
	}
}

void tally_hand_over(struct tally *tally, struct profile *profile)
{
	vector_each(cell, &tally->cells) {
		/* Each event was seen, as if sampled with a period of 1. */
		if (event_is_counted(&profile->catalog.events.at[cell->key.event]))
			cell->cost.samples = cell->cost.period;
		profile_add_to_totals(profile, cell);
	}
	if (!profile->cells.count) {
		cell_table empty = profile->cells;

		profile->cells = tally->cells;
		tally->cells = empty;
	}
	vector_each(cell, &tally->cells)
		cells_merge(&profile->cells, cell);
	key_table_clear(&tally->cells);
}
