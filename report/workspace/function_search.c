#include "report/workspace/function_search.h"

#include "common/base/text.h"
#include "report/profile/demangle.h"
#include "report/profile/filter.h"
#include "report/profile/names.h"

struct asking {
	struct function_search *search;
	struct code_index *code;
	uint32_t binary;
	const char *pattern;
	char *indirect; /* the first ifunc that matched, or NULL */
	size_t definitions;
};

static bool wants_function(void *context, const char *symbol)
{
	const struct asking *asking = context;
	AUTO_FREE char *name = demangle(symbol);

	return function_name_matches(asking->pattern, name) ||
	       function_name_matches(asking->pattern, symbol);
}

static void take_function(void *context, const struct found_name *found)
{
	struct asking *asking = context;

	asking->search->is_known = true;
	if (found->is_import)
		return;
	key_table_get(&asking->search->homes, asking->binary);
	if (found->start)
		key_table_get(&asking->search->aliases, { found->start, asking->binary });
	if (found->is_indirect && !asking->indirect)
		asking->indirect = must_strdup(found->name);
	/* A stripped glibc still exports __memcpy_chk, which is no implementation. */
	asking->definitions += !text_ends_with(found->name, "_chk");
}

/* Returns how many definitions the binary has. */
static size_t ask(struct asking *asking, const char *pattern)
{
	asking->pattern = pattern;
	asking->definitions = 0;
	code_list_names(
		asking->code, asking->binary,
		&(struct name_query){ NAMED_FUNCTION, asking, wants_function, take_function });
	return asking->definitions;
}

/* glibc has __memcpy_avx_unaligned for memcpy, and the attribute target_clones sum.avx2 for sum. */
static void ask_for_implementations(struct asking *asking, const char *indirect)
{
	AUTO_FREE char *glibcs = must_format("__%s_*", indirect);
	AUTO_FREE char *clones = must_format("%s.*", indirect);

	if (!ask(asking, glibcs) && !ask(asking, clones))
		key_table_get(&asking->search->hideouts, asking->binary);
}

void function_search_init(struct function_search *search, struct catalog *catalog, const char *name)
{
	*search = (struct function_search){ .catalog = catalog, .name = name };
	for (uint32_t id = 0; id < catalog->functions.count; id++)
		if (!catalog_is_inlined(catalog, id) && filter_function_matches(name, catalog, id))
			key_table_get(&search->homes, catalog->functions.at[id].key.binary);
	search->is_known = search->is_sampled = search->homes.count;
}

void function_search_ask_binaries(struct function_search *search, struct code_index *code)
{
	for (uint32_t binary = 0; binary < search->catalog->binaries.count; binary++) {
		struct asking asking = { search, code, .binary = binary };

		ask(&asking, search->name);
		/* A pattern can ask for the implementations by itself. */
		if (asking.indirect && !name_has_wildcards(search->name))
			ask_for_implementations(&asking, asking.indirect);
		free(asking.indirect);
	}
}

void function_search_free(struct function_search *search)
{
	key_table_free(&search->aliases);
	key_table_free(&search->homes);
	key_table_free(&search->hideouts);
}

bool function_search_matches(const struct function_search *search, uint32_t function)
{
	const struct catalog_function *known = &search->catalog->functions.at[function];

	return filter_function_matches(search->name, search->catalog, function) ||
	       key_table_find(&search->aliases, { known->key.start, known->key.binary });
}

bool function_search_covers(const struct function_search *search, struct paths *paths,
			    const struct cell_key *cell)
{
	struct code_span span = paths_expand(paths, cell_blamed_location(cell));

	for (uint32_t i = 0; i < span.count; i++)
		if (function_search_matches(search, paths_frame_in(paths, span, i).function))
			return true;
	return false;
}
