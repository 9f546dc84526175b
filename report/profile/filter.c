#include "report/profile/filter.h"

#include "common/base/numbers.h"
#include "report/profile/names.h"

static void copy_names(string_vector *to, const string_vector *from)
{
	vector_each(name, from)
		vector_push(to, must_strdup(*name));
}

void filter_copy(struct filter *to, const struct filter *from)
{
	copy_names(&to->comms, &from->comms);
	copy_names(&to->dsos, &from->dsos);
	copy_names(&to->symbols, &from->symbols);
	vector_each(pid, &from->pids)
		vector_push(&to->pids, *pid);
	vector_each(tid, &from->tids)
		vector_push(&to->tids, *tid);
	vector_each(place, &from->symbol_places)
		key_table_get(&to->symbol_places, place->key);
}

void filter_free(struct filter *filter)
{
	string_vector_free(&filter->comms);
	string_vector_free(&filter->dsos);
	string_vector_free(&filter->symbols);
	vector_free(&filter->pids);
	vector_free(&filter->tids);
	key_table_free(&filter->symbol_places);
}

unsigned filter_details(const struct filter *filter)
{
	return (filter->comms.count ? DETAIL_COMM : 0) |
	       (filter->pids.count || filter->tids.count ? DETAIL_TASK : 0) |
	       (filter->dsos.count ? DETAIL_FUNCTION : 0) |
	       (filter->symbols.count ? DETAIL_FUNCTION | DETAIL_INSTRUCTION : 0);
}

bool filter_function_matches(const char *pattern, struct catalog *catalog, uint32_t function)
{
	const char *name = catalog_function_name(catalog, function),
		   *symbol = catalog->functions.at[function].key.name;

	return function_name_matches(pattern, name) ||
	       (*symbol && strcmp(symbol, name) && function_name_matches(pattern, symbol));
}

bool filter_binary_matches(const char *pattern, struct catalog *catalog, uint32_t binary)
{
	vector_each(path, &catalog->binaries.at[binary].paths)
		if (binary_path_matches(pattern, *path))
			return true;
	return name_matches(pattern, catalog_binary_name(catalog, binary));
}

static bool keeps_comm(const struct filter *filter, const char *comm)
{
	vector_each(pattern, &filter->comms)
		if (comm_matches(*pattern, comm))
			return true;
	return false;
}

static bool any_matches(const string_vector *patterns, struct catalog *catalog, uint32_t id,
			bool (*matches)(const char *pattern, struct catalog *catalog, uint32_t id))
{
	vector_each(pattern, patterns)
		if (matches(*pattern, catalog, id))
			return true;
	return false;
}

bool filter_keeps(const struct filter *filter, struct catalog *catalog, const struct cell_key *cell,
		  uint32_t function)
{
	if (filter->pids.count &&
	    !number_set_has(&filter->pids, catalog_process_of(catalog, cell->task)->key.pid))
		return false;
	if (filter->tids.count &&
	    !number_set_has(&filter->tids, catalog_thread_of(catalog, cell->task)->key.tid))
		return false;
	if (filter->comms.count && !keeps_comm(filter, catalog->tasks.at[cell->task].key.comm))
		return false;
	if (filter->dsos.count &&
	    !any_matches(&filter->dsos, catalog, catalog->functions.at[function].key.binary,
			 filter_binary_matches))
		return false;
	return !filter->symbols.count ||
	       any_matches(&filter->symbols, catalog, function, filter_function_matches) ||
	       key_table_find(&filter->symbol_places, { 0, function }) ||
	       key_table_find(&filter->symbol_places, { cell_blamed_address(cell), function });
}
