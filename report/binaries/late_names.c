#include "report/binaries/late_names.h"

#include "report/profile/demangle.h"

enum {
	LARGEST_FUNCTION = 4 << 20,
	LARGEST_RIVAL = 64 << 10, /* that is looked for */
};

static int compare_late_names(const void *left, const void *right)
{
	const struct late_name *a = left, *b = right;

	return COMPARE(a->binary, b->binary) ?: COMPARE(a->start, b->start) ?: COMPARE(a->end, b->end) ?: COMPARE(a->function, b->function);
}

static uint32_t reused_code(struct catalog *catalog, uint32_t binary)
{
	return key_table_intern(&catalog->functions,
				{ .name = string_table_intern(&catalog->strings, JIT_REUSED_NAME),
				  .binary = binary });
}

/* Two names for one address were both there, at times that the recording doesn't give. */
static uint32_t late_function_at(struct catalog *catalog, uint32_t binary, uint64_t address)
{
	const struct late_name *all = catalog->late_names.at, *found = NULL;
	size_t index = vector_partition_point(
		name, &catalog->late_names,
		name->binary < binary || (name->binary == binary && name->start <= address));

	while (index-- && all[index].binary == binary &&
	       (!found || address - all[index].start < LARGEST_RIVAL) &&
	       address - all[index].start < LARGEST_FUNCTION) {
		if (address >= all[index].end)
			continue;
		const struct catalog_function *rival = &catalog->functions.at[all[index].function];

		if (rival->is_withdrawn ||
		    (found && catalog->functions.at[found->function].key.name != rival->key.name))
			return reused_code(catalog, binary);
		found = found ?: &all[index];
	}
	return found ? found->function : NO_ID;
}

uint32_t late_names_find(struct catalog *catalog, struct code_index *code, uint32_t id,
			 uint64_t *address)
{
	struct catalog_function function = catalog->functions.at[id];

	if (function.is_withdrawn)
		return reused_code(catalog, function.key.binary);
	if (*function.key.name || function.key.start)
		return id;
	uint32_t late = late_function_at(catalog, function.key.binary, *address);
	struct found_function found =
		function.key.unread ? code_find_function(code, function.key.binary, *address, true)
				    : (struct found_function){ 0 };

	if (!found.name)
		return late == NO_ID ? id : late;
	*address = found.address;
	return key_table_intern(&catalog->functions,
				{ .name = string_table_intern(&catalog->strings, found.name),
				  .start = found.start,
				  .binary = function.key.binary });
}

static void name_from_debug_file(struct catalog *catalog, struct code_index *code, uint32_t id)
{
	struct catalog_function *function = &catalog->functions.at[id];

	if (*function->key.name || !function->key.start || function->shown)
		return;
	struct found_function found =
		code_find_function(code, function->key.binary, function->key.start, false);
	AUTO_FREE char *name = found.name && *found.name ? demangle(found.name) : NULL;

	function->shown = name ? catalog_printable(catalog, name) : NULL;
	function->was_named_late = name;
}

/* The recorder picked any of the symbols. Lines and inlined calls are those of a certain one. */
static void name_if_shared(struct catalog *catalog, struct code_index *code, uint32_t id)
{
	struct catalog_function *function = &catalog->functions.at[id];

	if (function->sharing_is_known || !function->key.start || function->key.unread ||
	    catalog->binaries.at[function->key.binary].kind != BINARY_FILE)
		return;
	const char *symbol = code_shared_name(code, function->key.binary, function->key.start);
	AUTO_FREE char *name = symbol ? demangle(symbol) : NULL;

	function->sharing_is_known = true;
	function->is_shared = name;
	if (name)
		function->shown = catalog_printable(catalog, name);
}

void late_names_prepare(struct catalog *catalog, struct code_index *code,
			const u32_vector *functions)
{
	vector_each(id, functions) {
		name_from_debug_file(catalog, code, *id);
		name_if_shared(catalog, code, *id);
	}
	vector_sort(&catalog->late_names, compare_late_names);
}

void late_names_apply(struct profile *profile, struct code_index *code)
{
	struct catalog *catalog = &profile->catalog;

	for (uint32_t id = 0; id < catalog->functions.count; id++)
		name_from_debug_file(catalog, code, id);
	vector_sort(&catalog->late_names, compare_late_names);
	/* A changed key is never found again, which at worst adds an entry that means the same. */
	vector_each(cell, &profile->cells)
		if (catalog->functions.count)
			cell->key.function = late_names_find(catalog, code, cell->key.function,
							     &cell->key.address);
	vector_each(location, &catalog->locations)
		location->key.function = late_names_find(catalog, code, location->key.function,
							 &location->key.address);
	for (uint32_t id = 0; id < catalog->functions.count; id++)
		name_if_shared(catalog, code, id);
}
