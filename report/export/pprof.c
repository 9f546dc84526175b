#include "report/export/pprof.h"

#include <libdeflate.h>

#include "pprof.pb-c.h"
#include "report/profile/cell_order.h"
#include "report/workspace/counts.h"
#include "report/workspace/metrics.h"
#include "report/workspace/paths.h"

enum {
	GZIP_LEVEL = 6,
	MOST_LABELS = 6
};

/* Cells that are one sample to pprof. */
struct merged_sample {
	struct sample_key {
		struct location_key own;
		const char *type;
		const char *member;
		uint32_t stack;
		uint32_t task;
		uint32_t host;
		uint32_t is_cut;
	} key;
	int64_t *values;
};

struct exporting {
	struct workspace *workspace;
	struct catalog *catalog;
	bool with_types;
	struct paths paths;
	struct arena arena;
	/* The keys are in the order of the messages, whose ids count from 1. */
	KEY_SET(const char *) strings;
	KEY_SET(uint32_t) binaries;
	KEY_SET(struct code_frame) function_keys;
	KEY_SET(struct location_key) location_keys;
	KEY_TABLE(struct merged_sample) merged;
	VECTOR(Pprof__Mapping *) mappings;
	VECTOR(Pprof__Function *) functions;
	VECTOR(Pprof__Location *) locations;
	VECTOR(Pprof__Sample *) samples;
	VECTOR(Pprof__ValueType *) types;
};

#define MESSAGE(e, Type, NAME)                                                                     \
	((Pprof__##Type *)arena_copy(&(e)->arena, &(Pprof__##Type)PPROF__##NAME##__INIT,           \
				     sizeof(Pprof__##Type)))

static int64_t string_id(struct exporting *e, const char *text)
{
	return key_table_intern(&e->strings, catalog_printable(e->catalog, text ?: ""));
}

static Pprof__Mapping *mapping_for(struct exporting *e, uint32_t id)
{
	const struct catalog_binary *binary = &e->catalog->binaries.at[id];
	uint32_t index = key_table_intern(&e->binaries, id);

	if (index < e->mappings.count)
		return e->mappings.at[index];
	Pprof__Mapping *mapping = *vector_push(&e->mappings, MESSAGE(e, Mapping, MAPPING));

	mapping->id = index + 1;
	mapping->file = string_id(e, binary->paths.at[0]);
	mapping->build_id = string_id(
		e, identity_is_build_id(binary->key.build_id) ? binary->key.build_id : "");
	/* pprof would otherwise name the addresses again, from whatever is at that path. */
	mapping->has_functions = true;
	mapping->has_files = mapping->has_lines = code_has_lines(e->workspace->code, id);
	mapping->has_inlines = code_has_debug_info(e->workspace->code, id);
	return mapping;
}

static Pprof__Line *line_for(struct exporting *e, struct code_frame frame)
{
	Pprof__Line *line = MESSAGE(e, Line, LINE);

	line->line = frame.line;
	line->function_id =
		1 + key_table_intern(&e->function_keys, { frame.file, 0, frame.function });
	if (line->function_id <= e->functions.count)
		return line;
	Pprof__Function *function = *vector_push(&e->functions, MESSAGE(e, Function, FUNCTION));
	const char *mangled = frame.function == CUT_FUNCTION
				      ? ""
				      : e->catalog->functions.at[frame.function].key.name;

	function->id = line->function_id;
	function->name = string_id(e, catalog_function_name(e->catalog, frame.function));
	function->system_name = *mangled ? string_id(e, mangled) : function->name;
	function->file = string_id(e, frame.file);
	return line;
}

static uint64_t location_id(struct exporting *e, struct location_key key)
{
	uint64_t id = 1 + key_table_intern(&e->location_keys, key);

	if (id <= e->locations.count)
		return id;
	Pprof__Location *location = *vector_push(&e->locations, MESSAGE(e, Location, LOCATION));
	struct code_span span = key.function == CUT_FUNCTION ? (struct code_span){ .count = 1 }
							     : paths_expand(&e->paths, key);

	location->id = id;
	location->address = key.address;
	location->n_lines = span.count;
	location->lines = arena_alloc(&e->arena, span.count * sizeof(*location->lines));
	if (key.function == CUT_FUNCTION) {
		location->lines[0] = line_for(e, (struct code_frame){ .function = CUT_FUNCTION });
		return id;
	}
	Pprof__Mapping *mapping = mapping_for(e, e->catalog->functions.at[key.function].key.binary);

	mapping->limit = MAX(mapping->limit, key.address + 1);
	location->mapping_id = mapping->id;
	for (uint32_t i = 0; i < span.count; i++)
		location->lines[span.count - 1 - i] =
			line_for(e, paths_frame_in(&e->paths, span, i));
	return id;
}

static void add_label(struct exporting *e, Pprof__Sample *sample, const char *key, const char *text,
		      int64_t number)
{
	if (!text && !number)
		return;
	Pprof__Label *label = sample->labels[sample->n_labels++] = MESSAGE(e, Label, LABEL);

	label->key = string_id(e, key);
	label->text = string_id(e, text);
	label->number = number;
}

static void add_sample(struct exporting *e, const struct merged_sample *merged)
{
	const struct sample_key *key = &merged->key;
	Pprof__Sample *sample = *vector_push(&e->samples, MESSAGE(e, Sample, SAMPLE));
	AUTO_VECTOR u64_vector ids = { 0 };

	vector_push(&ids, location_id(e, key->own));
	for (uint32_t frame = key->stack; frame != NO_ID;
	     frame = e->catalog->frames.nodes.at[frame].parent)
		vector_push(&ids,
			    location_id(e, e->catalog->locations
						   .at[e->catalog->frames.nodes.at[frame].label]
						   .key));
	if (key->is_cut)
		vector_push(&ids,
			    location_id(e, (struct location_key){ .function = CUT_FUNCTION }));
	sample->n_location_ids = ids.count;
	sample->location_ids = arena_copy(&e->arena, ids.at, ids.count * sizeof(*ids.at));
	sample->n_values = metric_count(e->workspace);
	sample->values = merged->values;
	sample->labels = arena_alloc(&e->arena, MOST_LABELS * sizeof(*sample->labels));
	add_label(e, sample, "comm", e->catalog->tasks.at[key->task].key.comm, 0);
	add_label(e, sample, "pid", NULL,
		  (int32_t)catalog_process_of(e->catalog, key->task)->key.pid);
	add_label(e, sample, "tid", NULL,
		  (int32_t)catalog_thread_of(e->catalog, key->task)->key.tid);
	add_label(e, sample, "host", e->catalog->hosts.at[key->host].key, 0);
	add_label(e, sample, "type", key->type, 0);
	add_label(e, sample, "member", key->member, 0);
}

static void merge_cell(struct exporting *e, const struct cell *cell)
{
	struct workspace *workspace = e->workspace;
	struct typed_access access = e->with_types
					     ? typing_with_caller(workspace->typing, &cell->key)
					     : (struct typed_access){ 0 };
	struct merged_sample *merged = key_table_get(
		&e->merged,
		{
			.own = cell_blamed_location(&cell->key),
			.type = access.spot.type ? typing_type_label(workspace->typing, &access)
						 : NULL,
			.member = access.spot.type ? typing_member_label(workspace->typing, &access)
						   : NULL,
			.stack = cell->key.stack,
			.task = cell->key.task,
			.host = cell->key.host,
			.is_cut = cell->key.flags & SITE_STACK_CUT,
		});

	size_t metrics = metric_count(workspace);

	merged->values =
		merged->values ?: arena_alloc(&e->arena, metrics * sizeof(*merged->values));
	for (size_t metric = 0; metric < metrics; metric++)
		merged->values[metric] += metric_of_cell(workspace, metric, cell);
}

static const char *unit_of(const struct workspace *workspace, size_t metric)
{
	if (counts_are_all(workspace))
		return "count";
	if (metric >= metric_time(workspace))
		return profile_estimates_misses(&workspace->profile) ? "nanoseconds" : "cycles";
	const struct event *event = &workspace->profile.catalog.events.at[metric];

	if (workspace->load->tally.by_weight)
		return "cycles";
	return event->source == SOURCE_TIMER || event->flags & EVENT_IS_WAITING ? "nanoseconds"
										: "count";
}

static void describe(struct exporting *e, Pprof__Profile *profile)
{
	const struct workspace *workspace = e->workspace;
	struct recording all = profile_overall(&workspace->profile);

	for (size_t metric = 0; metric < metric_count(workspace); metric++) {
		Pprof__ValueType *type = *vector_push(&e->types, MESSAGE(e, ValueType, VALUE_TYPE));

		type->type = string_id(e, metric_name(workspace, metric));
		type->unit = string_id(e, unit_of(workspace, metric));
	}
	if (e->types.count) {
		const struct cost *total =
			&workspace->profile.totals[workspace->display.sort_event];

		profile->period_type = e->types.at[workspace->display.sort_event];
		profile->default_sample_type =
			e->types.at[metric_for_order(workspace, e->with_types)]->type;
		profile->period = total->period / MAX(total->samples, 1);
	}
	if (workspace->profile.recordings.count == 1 && all.first_time < all.last_time)
		profile->duration_nanos = all.last_time - all.first_time;
	profile->time_nanos = recording_start(workspace->profile.recordings.at) * NS_PER_SECOND;
}

static void write_gzipped(const Pprof__Profile *profile, FILE *out)
{
	size_t size = pprof__profile__get_packed_size(profile);
	struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(GZIP_LEVEL);
	size_t room = libdeflate_gzip_compress_bound(compressor, size);
	AUTO_FREE uint8_t *plain = must_calloc(size, 1);
	AUTO_FREE uint8_t *gzipped = must_calloc(room, 1);

	pprof__profile__pack(profile, plain);
	fwrite(gzipped, 1, libdeflate_gzip_compress(compressor, plain, size, gzipped, room), out);
	libdeflate_free_compressor(compressor);
}

static void exporting_free(struct exporting *e)
{
	paths_forget(&e->paths);
	arena_free(&e->arena);
	key_table_free(&e->strings);
	key_table_free(&e->binaries);
	key_table_free(&e->function_keys);
	key_table_free(&e->location_keys);
	key_table_free(&e->merged);
	vector_free(&e->mappings);
	vector_free(&e->functions);
	vector_free(&e->locations);
	vector_free(&e->samples);
	vector_free(&e->types);
}

/* pprof takes the first mapping for the main program. */
static void add_main_mapping(struct exporting *e, const ordered_cell_vector *cells)
{
	AUTO_FREE uint64_t *samples = must_calloc(e->catalog->binaries.count, sizeof(*samples));
	uint32_t busiest = NO_ID;

	vector_each(next, cells) {
		const struct cell *cell = next->cell;
		uint32_t id = e->catalog->functions.at[cell->key.function].key.binary;
		const struct catalog_binary *binary = &e->catalog->binaries.at[id];

		samples[id] += cell->cost.samples;
		if (binary->kind == BINARY_FILE && !strstr(binary->key.name, ".so") &&
		    (busiest == NO_ID || samples[id] > samples[busiest]))
			busiest = id;
	}
	if (busiest != NO_ID)
		mapping_for(e, busiest);
}

void pprof_print(struct workspace *workspace, bool with_types, FILE *out)
{
	AUTO(exporting_free)
	struct exporting e = { .workspace = workspace,
			       .catalog = &workspace->profile.catalog,
			       .with_types = with_types,
			       .paths = workspace_paths(workspace, true) };
	AUTO_VECTOR ordered_cell_vector cells = cells_in_order(&workspace->profile);
	Pprof__Profile profile = PPROF__PROFILE__INIT;

	string_id(&e, "");
	describe(&e, &profile);
	add_main_mapping(&e, &cells);
	vector_each(next, &cells)
		if (workspace_shows(workspace, next->cell))
			merge_cell(&e, next->cell);
	vector_each(merged, &e.merged)
		add_sample(&e, merged);
	profile.n_sample_types = e.types.count;
	profile.sample_types = e.types.at;
	profile.n_samples = e.samples.count;
	profile.samples = e.samples.at;
	profile.n_mappings = e.mappings.count;
	profile.mappings = e.mappings.at;
	profile.n_locations = e.locations.count;
	profile.locations = e.locations.at;
	profile.n_functions = e.functions.count;
	profile.functions = e.functions.at;
	profile.n_strings = e.strings.count;
	profile.strings = (char **)e.strings.at;
	write_gzipped(&profile, out);
}
