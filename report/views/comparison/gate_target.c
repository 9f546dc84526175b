#include "report/views/comparison/gate_target.h"

#include <inttypes.h>

#include "common/base/text.h"
#include "common/binary/kernel/kallsyms.h"
#include "report/debuginfo/types/ties.h"
#include "report/profile/data_source.h"
#include "report/profile/names.h"
#include "report/views/members/member_search.h"
#include "report/workspace/counts.h"
#include "report/workspace/function_search.h"
#include "report/workspace/workspace.h"

struct gate_target {
	struct workspace *workspace;
	const struct sort_key *key;
	const char *name;
	const struct target_kind *kind;
	bool exists;
	struct nearest_name nearest;
	struct arena labels;
	KEY_TABLE(struct {
		uint64_t key; /* a row's id */
		bool matches;
	}) rows;

	/* Each kind has its own. */
	struct function_search functions;
	member_search members;
	char *file;
	const char *line;	   /* a pattern too; or NULL for any */
	KEY_SET(uint64_t) sonames; /* the binaries that have the name as that */
	uint32_t asked_binary;
};

struct target_kind {
	const char *key;
	const char *noun;
	/* Runs before any matching, and may find that the target exists. May be NULL. */
	void (*prepare)(struct gate_target *target);
	/* Besides the label itself. May be NULL. */
	bool (*matches_row)(struct gate_target *target, uint64_t id, const struct code_frame *frame,
			    const struct label *label);
	/* Runs if nothing matched. May be NULL. */
	void (*seek)(struct gate_target *target);
};

#define CATALOG (&target->workspace->profile.catalog)
#define ROW_TEST(name)                                                                             \
	static bool name(struct gate_target *target, uint64_t id __attribute__((unused)),          \
			 const struct code_frame *frame __attribute__((unused)),                   \
			 const struct label *label __attribute__((unused)))

static void ask_binaries(struct gate_target *target, struct name_query query)
{
	query.context = target;
	for (uint32_t binary = 0; binary < CATALOG->binaries.count; binary++) {
		target->asked_binary = binary;
		code_list_names(target->workspace->code, binary, &query);
	}
}

static void prepare_function(struct gate_target *target)
{
	function_search_init(&target->functions, CATALOG, target->name);
	function_search_ask_binaries(&target->functions, target->workspace->code);
	target->exists = target->functions.is_known || !strcmp(target->name, "[unknown]");
}

ROW_TEST(matches_function)
{
	return function_search_matches(&target->functions, id);
}

static bool wants_library(void *context, const char *soname)
{
	return binary_path_matches(((struct gate_target *)context)->name, soname);
}

static void take_library(void *context, const struct found_name *found)
{
	struct gate_target *target = context;

	target->exists = true;
	if (!found->is_import)
		key_table_get(&target->sonames, target->asked_binary);
}

static void prepare_binary(struct gate_target *target)
{
	ask_binaries(target,
		     (struct name_query){ NAMED_LIBRARY, NULL, wants_library, take_library });
	target->exists |= name_matches(target->name, "[vdso]");
	vector_each(event, &CATALOG->events)
		target->exists |= !(event->flags & EVENT_NO_KERNEL) &&
				  name_matches(target->name, KERNEL_NAME);
}

ROW_TEST(matches_binary)
{
	return filter_binary_matches(target->name, CATALOG, id) ||
	       key_table_find(&target->sonames, id);
}

static void prepare_source(struct gate_target *target)
{
	char *colon = strrchr(target->file = must_strdup(target->name), ':');

	if (colon && target->key == sort_key_named("srcline")) {
		*colon = '\0';
		target->line = colon + 1;
	}
}

static bool wants_source(void *context, const char *path)
{
	return path_matches(((struct gate_target *)context)->file, path);
}

static bool is_wanted_line(const struct gate_target *target, uint32_t line)
{
	char number[16];

	snprintf(number, sizeof(number), "%" PRIu32, line);
	return !target->line || name_matches(target->line, number);
}

ROW_TEST(matches_source)
{
	return frame->file && wants_source(target, frame->file) &&
	       is_wanted_line(target, frame->line);
}

static void take_source(void *context, const struct found_name *found)
{
	struct gate_target *target = context;

	target->exists |= is_wanted_line(target, found->line);
}

static void seek_source(struct gate_target *target)
{
	ask_binaries(target, (struct name_query){ NAMED_SOURCE, NULL, wants_source, take_source });
}

static bool touches(struct gate_target *target, const struct cell_key *cell)
{
	struct typed_access access = typing_with_caller(target->workspace->typing, cell);

	return member_search_matches(&target->members, &access);
}

static void prepare_type(struct gate_target *target)
{
	target->members = member_search_for(target->name, target->key == sort_key_named("member"));
	vector_each(cell, &target->workspace->profile.cells)
		target->exists |= touches(target, &cell->key);
	for (enum untyped_reason reason = 0; reason < UNTYPED_REASON_COUNT; reason++)
		target->exists |=
			!strcmp(target->name,
				typing_type_label(target->workspace->typing,
						  &(struct typed_access){ .reason = reason }));
	if (!target->exists)
		target->exists = member_search_ask_binaries(&target->members, CATALOG,
							    target->workspace->code);
}

ROW_TEST(matches_task)
{
	AUTO_FREE char *number = must_format("%" PRId64, label->number);

	return comm_matches(target->name, label->name) || name_matches(target->name, number);
}

ROW_TEST(matches_comm)
{
	return comm_matches(target->name, label->text);
}

static void seek_level(struct gate_target *target)
{
	bool has_levels = false;

	vector_each(cell, &target->workspace->profile.cells) {
		AUTO_FREE char *level = data_source_level(cell->key.data_source);

		has_levels |= strcmp(level, "N/A") != 0;
	}
	target->exists = has_levels && data_source_has_level(target->name);
}

static const struct target_kind kinds[] = {
	{ "sym", "function", prepare_function, matches_function, NULL },
	{ "dso", "binary", prepare_binary, matches_binary, NULL },
	{ "srcfile", "source file", prepare_source, matches_source, seek_source },
	{ "srcline", "source line", prepare_source, matches_source, seek_source },
	{ "type", "type", prepare_type, NULL, NULL },
	{ "member", "member", prepare_type, NULL, NULL },
	{ "pid", "process", NULL, matches_task, NULL },
	{ "tid", "thread", NULL, matches_task, NULL },
	{ "comm", "command", NULL, matches_comm, NULL },
	{ "mem", "memory level", NULL, NULL, seek_level },
	{ 0 }, /* for any other key */
};

struct gate_target *gate_target_create(struct workspace *workspace, const struct sort_key *key,
				       const char *name)
{
	struct gate_target *target = NEW(struct gate_target);

	*target = (struct gate_target){ workspace, key, name, kinds, .nearest.typed = name };
	while (target->kind->key && strcmp(target->kind->key, key->name))
		target->kind++;
	if (target->kind->prepare)
		target->kind->prepare(target);
	return target;
}

void gate_target_destroy(struct gate_target *target)
{
	function_search_free(&target->functions);
	member_search_free(&target->members);
	free(target->file);
	key_table_free(&target->sonames);
	key_table_free(&target->rows);
	arena_free(&target->labels);
	free(target->nearest.name);
	free(target);
}

static bool matches_row(struct gate_target *target, uint64_t id, const struct code_frame *frame)
{
	struct label label = target->key->label_of(target->workspace, id, &target->labels);

	if (name_matches(target->name, label.text) ||
	    (target->kind->matches_row && target->kind->matches_row(target, id, frame, &label)))
		return true;
	if (!target->exists)
		nearest_name_offer(&target->nearest, label.name ?: label.text);
	return false;
}

bool gate_target_matches(struct gate_target *target, const struct cell_key *cell,
			 const struct code_frame *frame)
{
	uint64_t id = target->key->id_of(target->workspace, cell, frame);
	bool added;
	__auto_type row = key_table_add(&target->rows, &added, id);

	if (added)
		row->matches = matches_row(target, id, frame);
	/* A row's label lists only the first few of the members that an access touches. */
	bool matches = row->matches || (target->members.count && touches(target, cell));

	target->exists |= matches;
	return matches;
}

char *gate_target_doubt(struct gate_target *target)
{
	AUTO_FREE char *name = text_printable(target->name);
	const char *nearest = target->nearest.name;

	if (!target->exists && target->kind->seek)
		target->kind->seek(target);
	if (target->exists)
		return NULL;
	return must_format("there is no %s '%s' in the %s%s%s%s%s",
			   target->kind->noun ?: target->key->name, name,
			   counts_noun(target->workspace),
			   target->kind->prepare ? ", or in the binaries that could be read" : "",
			   nearest ? " (did you mean " : "", nearest ?: "", nearest ? "?)" : "");
}

enum hiding gate_target_hiding(const struct gate_target *target, const struct cell_key *cell,
			       bool is_out_of_sight)
{
	if (!target->key->is_function && !target->key->needs_lines)
		return is_out_of_sight ? MAY_HIDE : CANNOT_HIDE;
	uint32_t binary = CATALOG->functions.at[cell->function].key.binary;
	bool is_home = key_table_find(&target->functions.homes, binary);

	if (key_table_find(&target->functions.hideouts, binary))
		return LIKELY_HIDES;
	if (!is_out_of_sight)
		return CANNOT_HIDE;
	const char *path = CATALOG->binaries.at[binary].paths.at[0];

	/* A pattern is about the user's own files, unless it has matched in the system's. */
	if (name_has_wildcards(target->name) &&
	    (is_home || (*path == '/' && !path_is_of_system(path))))
		return LIKELY_HIDES;
	/* A stripped binary keeps the names that it exports. */
	return is_home ? CANNOT_HIDE : MAY_HIDE;
}
