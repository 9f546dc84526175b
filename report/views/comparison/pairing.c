#include "report/views/comparison/pairing.h"

bool pairing_is_by_address(const struct pairing *pairing, uint32_t function)
{
	const struct catalog *own = &pairing->own->profile.catalog;
	const struct catalog_function *known = &own->functions.at[function];
	const char *build_id = own->binaries.at[known->key.binary].key.build_id;

	if (!known->key.start || !*build_id || !catalog_id_is_of_build(own, known->key.binary))
		return false;
	vector_each(binary, &pairing->other->profile.catalog.binaries)
		if (!strcmp(binary->key.build_id, build_id))
			return true;
	return false;
}

const char *pairing_name(void *context, const struct sort_key *key, uint64_t id,
			 struct arena *strings)
{
	const struct pairing *pairing = context;
	struct catalog *catalog = &pairing->own->profile.catalog;
	struct label label = key->label_of(pairing->own, id, strings);

	if (key->is_function && !catalog_function_is_named(catalog, id) &&
	    !pairing_is_by_address(pairing, id))
		label.text = "[unknown]";
	const char *name = sort_key_plain_name(pairing->own, key, &label);
	__auto_type renaming = key_table_find(&pairing->renamings, { key, name });

	return renaming ? renaming->name : name;
}

/* The names of a table by one key, the busiest first. */
static void list_names(struct workspace *workspace, const struct sort_key *key,
		       string_vector *names)
{
	AUTO(hist_free) struct hist hist = { 0 };

	hist_build(&hist, workspace,
		   (struct hist_request){ .keys = &(sort_key_vector){ &key, 1, 1 } });
	hist_each_child(row, &hist, 0)
		vector_push(names, must_strdup(sort_key_plain_name(workspace, key,
								   &hist.rows.at[*row].label)));
}

/* The busiest program, if the other side lacks it. Libraries and the kernel are none. */
static const char *program_not_in(const string_vector *names, const string_vector *others)
{
	const char *program = NULL;

	vector_each(name, names)
		if (!program && **name != '[' && !strstr(*name, ".so"))
			program = *name;
	vector_each(other, others)
		if (program && !strcmp(program, *other))
			return NULL;
	return program;
}

void pairing_find_renaming(struct pairing *base, const struct sort_key *key)
{
	AUTO(string_vector_free) string_vector before = { 0 }, after = { 0 };
	struct string_table *strings = &base->own->profile.catalog.strings;

	list_names(base->own, key, &before);
	list_names(base->other, key, &after);
	const char *gone = program_not_in(&before, &after),
		   *fresh = program_not_in(&after, &before);

	if (!gone || !fresh)
		return;
	key_table_get(&base->renamings, { key, string_table_intern(strings, gone) })->name =
		string_table_intern(strings, fresh);
	note_add(base->other, NOTE_ALARM, "%s %s is paired with the base's %s", key->name, fresh,
		 gone);
}
