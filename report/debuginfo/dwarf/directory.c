/*
 * Where names are declared, and where static variables are. The walk over all units waits until it
 * is needed, and then runs on all cores. A single unit can have a directory too, for what it uses.
 */
#include <xxhash.h>

#include "common/base/parallel.h"
#include "report/debuginfo/dwarf/dwarf_state.h"

enum {
	PARTS_A_CORE = 4,
	SMALLEST_PART = 1 << 20,
	BYTES_A_CHAIN = 512,
	BYTES_A_NAME = 64, /* a guess at the least */
	NAMES_FETCHED_AHEAD = 8,
};

struct walked_unit {
	Dwarf_CU *key;
	struct unit_bytes bytes;
};

struct named_die {
	const char *name;
	const void *die;
	enum name_kind kind;
};

/* Millions are filed and few are sought, so a name's hash stands for it, and nothing is merged. */
struct filed_die {
	const void *die;
	uint32_t check;	   /* the half of the hash that doesn't choose the chain */
	uint32_t previous; /* in the chain, plus one */
};

/* A run of units, for one thread. That may have libdw decode values, but not read other DIEs. */
struct directory_part {
	VECTOR(struct walked_unit) units;
	size_t size;
	VECTOR(struct named_die) unfiled;
	die_vector unnamed_types; /* defined outside their scope, and named only inside it */
	struct statics statics;
	VECTOR(struct filed_die) filed;
	u32_vector chains; /* the last of each in `filed`, plus one */
};

struct directory {
	VECTOR(struct directory_part) parts;
	struct statics statics;
};

static uint64_t hash_name(enum name_kind kind, const void *name, size_t length)
{
	return XXH3_64bits(name, length) ^ kind;
}

static uint32_t *chain_of(const struct directory_part *part, uint64_t hash)
{
	return &part->chains.at[(hash >> 32) * part->chains.count >> 32];
}

static void file_under(struct directory_part *part, enum name_kind kind, const void *name,
		       size_t length, const void *die)
{
	uint64_t hash = hash_name(kind, name, length);
	uint32_t *last = chain_of(part, hash);

	vector_push(&part->filed, { die, hash, *last });
	*last = part->filed.count;
}

/* Names lie anywhere in a large section, so reading them is mostly waiting. */
static void file_names(struct directory_part *part)
{
	vector_each(named, &part->unfiled) {
		if (named + NAMES_FETCHED_AHEAD <= &vector_last(&part->unfiled)) {
			__builtin_prefetch(named[NAMES_FETCHED_AHEAD].name);
			__builtin_prefetch(named[NAMES_FETCHED_AHEAD].name + 64);
		}
		bool is_function =
			named->kind == NAME_OF_PROTOTYPE || named->kind == NAME_OF_FUNCTION;
		const char *end = strchrnul(named->name, is_function ? '.' : '\0');

		file_under(part, named->kind, named->name, end - named->name, named->die);
		if (*end)
			file_under(part, named->kind, named->name, strlen(named->name), named->die);
	}
	part->unfiled.count = 0;
}

static void add_name(struct directory_part *part, enum name_kind kind, const char *name,
		     const void *die)
{
	if (name)
		vector_push(&part->unfiled, { name, die, kind });
}

static const char *text_of(Dwarf_CU *unit, const struct outline_die *die, enum outline_value value)
{
	Dwarf_Attribute text = outline_attribute(unit, die, value);

	return text.form ? dwarf_formstring(&text) : NULL;
}

static const char *symbol_of(Dwarf_CU *unit, const struct outline_die *die)
{
	return text_of(unit, die, OUTLINE_LINKAGE_NAME) ?: text_of(unit, die, OUTLINE_NAME);
}

static void add_type(struct directory_part *part, Dwarf_CU *unit, const struct outline_die *die)
{
	if (!die->forms[OUTLINE_NAME] && die->forms[OUTLINE_ORIGIN])
		vector_push(&part->unnamed_types, die_in(unit, die->start));
	add_name(part, NAME_OF_TYPE, text_of(unit, die, OUTLINE_NAME), die->start);
}

static void add_function(struct directory_part *part, Dwarf_CU *unit, const struct outline_die *die)
{
	Dwarf_Attribute reference = outline_attribute(unit, die, OUTLINE_ORIGIN);
	bool is_prototype = outline_flag(die, OUTLINE_EXTERNAL) &&
			    (die->has_children || die->forms[OUTLINE_SIGNATURE]);
	Dwarf_Die origin;

	if (die->forms[OUTLINE_LINKAGE_NAME] || !reference.form)
		add_name(part, is_prototype ? NAME_OF_PROTOTYPE : NAME_OF_FUNCTION,
			 symbol_of(unit, die), die->start);
	else if (die_follow_reference(&reference, &origin))
		file_under(part, NAME_OF_INSTANCE, &origin.addr, sizeof(origin.addr), die->start);
}

static void add_variable(struct directory_part *part, const struct walked_unit *unit,
			 const struct outline_die *die)
{
	statics_add(&part->statics, unit->key, unit->bytes.sizes, die);
	if (outline_flag(die, OUTLINE_EXTERNAL))
		add_name(part, NAME_OF_VARIABLE, symbol_of(unit->key, die), die->start);
	if (!die->forms[OUTLINE_LOCATION] && !die->forms[OUTLINE_CONSTANT] &&
	    !outline_flag(die, OUTLINE_DECLARATION) && die->parent &&
	    (!die->parent->parent || die->parent->tag == DW_TAG_namespace))
		add_name(part, NAME_OF_UNPLACED, symbol_of(unit->key, die), die->start);
}

static void walk_part(void *parts, size_t index)
{
	struct directory_part *part = (struct directory_part *)parts + index;
	AUTO(outline_free) struct outline outline = { 0 };

	alloc_expect_megabytes();
	part->chains.count = part->size / BYTES_A_CHAIN + 1;
	part->chains.at = must_calloc(part->chains.count, sizeof(*part->chains.at));
	vector_reserve(&part->filed, part->size / BYTES_A_NAME);
	vector_each(unit, &part->units) {
		outline_begin(&outline, unit->bytes);
		for (const struct outline_die *die; (die = outline_next(&outline));) {
			if (die->tag == DW_TAG_subprogram)
				add_function(part, unit->key, die);
			else if (die->tag == DW_TAG_variable)
				add_variable(part, unit, die);
			else if (tag_is_aggregate(die->tag) &&
				 !outline_flag(die, OUTLINE_DECLARATION))
				add_type(part, unit->key, die);
		}
		file_names(part);
	}
	vector_free(&part->units);
	vector_free(&part->unfiled);
}

static void finish_part(struct directory *directory, struct directory_part *part)
{
	statics_move(&directory->statics, &part->statics);
	vector_each(type, &part->unnamed_types)
		add_name(part, NAME_OF_TYPE, die_name(type), type->addr);
	file_names(part);
	vector_free(&part->unnamed_types);
	vector_free(&part->unfiled);
}

static struct directory *directory_create(struct dwarf_source *info, struct unit *units,
					  size_t count)
{
	struct directory *directory = NEW(struct directory);
	size_t total = 0;

	for (struct unit *unit = units; unit && unit < units + count; unit++) {
		struct unit_bytes bytes = unit_bytes_of(info, unit);

		total += cursor_left(&bytes.dies);
	}
	size_t share = MAX(total / (PARTS_A_CORE * parallel_core_count()), SMALLEST_PART);

	for (struct unit *unit = units; unit && unit < units + count; unit++) {
		if (!directory->parts.count || vector_last(&directory->parts).size >= share)
			vector_push(&directory->parts, { 0 });
		struct directory_part *part = &vector_last(&directory->parts);

		part->size += cursor_left(
			&vector_push(&part->units, { unit->key, unit_bytes_of(info, unit) })
				 ->bytes.dies);
	}
	parallel_for(directory->parts.count, walk_part, directory->parts.at);
	vector_each(part, &directory->parts)
		finish_part(directory, part);
	return directory;
}

void directory_destroy(struct directory *directory)
{
	if (!directory)
		return;
	vector_each(part, &directory->parts) {
		vector_free(&part->filed);
		vector_free(&part->chains);
	}
	vector_free(&directory->parts);
	statics_free(&directory->statics);
	free(directory);
}

static struct directory *whole_directory(struct dwarf_source *info)
{
	if (!info->directory)
		info->directory = directory_create(info, info->units.at, info->listed_units);
	return info->directory;
}

struct statics *directory_statics(struct dwarf_source *info)
{
	return &whole_directory(info)->statics;
}

static void find_in(struct dwarf_source *info, const struct directory *directory, uint64_t hash,
		    die_vector *dies)
{
	for (size_t i = directory->parts.count; i--;) {
		const struct directory_part *part = &directory->parts.at[i];
		Dwarf_Die die;

		for (uint32_t at = *chain_of(part, hash); at; at = part->filed.at[at - 1].previous)
			if (part->filed.at[at - 1].check == (uint32_t)hash &&
			    dwarf_die_addr_die(info->dwarf, (void *)part->filed.at[at - 1].die,
					       &die))
				vector_push(dies, die);
	}
}

void directory_find(struct dwarf_source *info, enum name_kind kind, const void *name, size_t length,
		    die_vector *dies)
{
	find_in(info, whole_directory(info), hash_name(kind, name, length), dies);
}

void directory_find_in_unit(struct dwarf_source *info, struct unit *unit, enum name_kind kind,
			    const char *name, die_vector *dies)
{
	AUTO_VECTOR die_vector found = { 0 };

	if (!info->directory && !unit->directory)
		unit->directory = directory_create(info, unit, 1);
	find_in(info, unit->directory ?: info->directory, hash_name(kind, name, strlen(name)),
		&found);
	vector_each(die, &found)
		if (die->cu == unit->key)
			vector_push(dies, *die);
}
