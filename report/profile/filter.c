#include "report/profile/filter.h"

#include <fnmatch.h>

#include "common/base/buffer.h"
#include "common/base/numbers.h"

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
}

void filter_free(struct filter *filter)
{
	string_vector_free(&filter->comms);
	string_vector_free(&filter->dsos);
	string_vector_free(&filter->symbols);
	vector_free(&filter->pids);
	vector_free(&filter->tids);
}

unsigned filter_details(const struct filter *filter)
{
	return (filter->comms.count ? DETAIL_COMM : 0) |
	       (filter->pids.count || filter->tids.count ? DETAIL_TASK : 0) |
	       (filter->dsos.count || filter->symbols.count ? DETAIL_FUNCTION : 0);
}

bool filter_name_matches(const char *pattern, const char *name)
{
	AUTO_VECTOR byte_buffer escaped = { 0 };

	if (!strpbrk(pattern, "*?"))
		return !strcmp(pattern, name);
	/* Brackets are common in names, as in [vdso], so only * and ? are special. */
	for (; *pattern; pattern++) {
		if (*pattern == '[' || *pattern == '\\')
			vector_push(&escaped, '\\');
		vector_push(&escaped, *pattern);
	}
	return !fnmatch(buffer_string(&escaped), name, 0);
}

static bool names_match(const string_vector *wanted, const char *name)
{
	vector_each(pattern, wanted)
		if (filter_name_matches(*pattern, name))
			return true;
	return false;
}

static bool binary_matches(const string_vector *wanted, struct catalog *catalog, uint32_t binary)
{
	vector_each(path, &catalog->binaries.at[binary].paths)
		if (names_match(wanted, *path))
			return true;
	return names_match(wanted, catalog_binary_name(catalog, binary));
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
	if (filter->comms.count &&
	    !names_match(&filter->comms, catalog->tasks.at[cell->task].key.comm))
		return false;
	if (filter->dsos.count &&
	    !binary_matches(&filter->dsos, catalog, catalog->functions.at[function].key.binary))
		return false;
	return !filter->symbols.count ||
	       names_match(&filter->symbols, catalog_function_name(catalog, function)) ||
	       names_match(&filter->symbols, catalog->functions.at[function].key.name);
}
